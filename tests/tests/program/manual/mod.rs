//! Every code block of the docs is run. A `text` block shows output, and is not code.

mod rust;
#[cfg(unix)]
mod scripts;

use burn_rbm_tests::blocks;

#[test]
fn every_block_is_in_a_language_that_is_run() {
    for block in blocks() {
        let languages = ["rust", "sh", "python", "toml", "text"];
        assert!(languages.contains(&&*block.language), "{block:#?}");
    }
}
