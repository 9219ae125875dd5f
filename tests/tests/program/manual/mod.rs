//! The docs: their code runs, their links lead somewhere, and their reference matches the help.

mod command_line;
mod links;
mod rust;
#[cfg(unix)]
mod scripts;

use burn_rbm_tests::pages;

/// A `text` block shows output, a formula or a synopsis, and is not code.
#[test]
fn every_block_is_in_a_language_that_is_run() {
    let languages = ["rust", "sh", "python", "toml", "text"];
    for block in pages().iter().flat_map(|page| &page.blocks) {
        assert!(languages.contains(&&*block.language), "{block:#?}");
    }
}
