//! The command-line reference, which is the program's `--help` as Markdown.

use std::{env, fs};

use burn_rbm_tests::{Outcome, Sandbox, in_repository};

const PAGE: &str = "docs/reference/command-line.md";
const TITLE: &str = "# The command line\n\n<!-- Made from `rbm --help` by \
                     `RBM_UPDATE_DOCS=1 cargo test --workspace manual::command_line`. -->\n\n";

/// Sections that many commands have alike, and that the page gives once.
const SHARED: [&str; 2] = ["Files", "Everywhere"];

/// clap indents a flag by less than this, and the lines that describe it by this much.
const DESCRIPTION_INDENT: &str = "          ";

#[test]
fn the_reference_matches_the_help() {
    let path = in_repository(PAGE);
    let expected = page();
    if env::var_os("RBM_UPDATE_DOCS").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    let found = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        found == expected,
        "{PAGE} is out of date; run this test with RBM_UPDATE_DOCS=1"
    );
}

fn page() -> String {
    let overview = Help::of("");
    let train = Help::of("train");
    let shared = SHARED.map(|title| train.section(title));
    let listed = &overview.section("Commands").entries;
    let commands = listed.iter().filter(|command| command.name != "help");

    let mut page = format!(
        "{TITLE}{}| Command | Job |\n| --- | --- |\n",
        overview.about
    );
    for Entry { name, text } in commands.clone() {
        page += &format!("| [`{name}`](#rbm-{name}) | {text} |\n");
    }
    for Entry { name, .. } in commands {
        page += &format!("\n## rbm {name}\n\n{}", Help::of(name).markdown(&shared));
    }
    for section in shared {
        page += &format!("\n## {}\n\n{}", section.title, section.table());
    }
    page
}

#[derive(Default)]
struct Help {
    /// Paragraphs, each with an empty line after it.
    about: String,
    /// What follows the program's name.
    usage: String,
    sections: Vec<Section>,
}

#[derive(PartialEq)]
struct Section {
    title: String,
    entries: Vec<Entry>,
}

/// A flag, an argument, a command or an example.
#[derive(PartialEq)]
struct Entry {
    name: String,
    text: String,
}

impl Help {
    fn of(command: &str) -> Self {
        let sandbox = Sandbox::empty();
        let mut rbm = sandbox.command(&format!("{command} --help"));
        // No line is wrapped at this width.
        let output = rbm.env("COLUMNS", "10000").output().unwrap();
        let text = Outcome::from(output).succeeded().stdout;
        let mut help = Self::default();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            help.read(line);
        }
        help
    }

    fn read(&mut self, line: &str) {
        if let Some(usage) = line.strip_prefix("Usage: ") {
            self.usage = usage.split_once(' ').unwrap().1.to_owned();
        } else if self.usage.is_empty() {
            self.about += &format!("{}.\n\n", line.trim_end_matches('.'));
        } else if line.starts_with(' ') {
            self.sections.last_mut().unwrap().read(line);
        } else {
            self.sections.push(Section {
                title: line.trim_end_matches(':').to_owned(),
                entries: Vec::new(),
            });
        }
    }

    fn section(&self, title: &str) -> &Section {
        let mut sections = self.sections.iter();
        sections.find(|section| section.title == title).unwrap()
    }

    fn markdown(&self, shared: &[&Section]) -> String {
        let mut text = format!("{}```text\nrbm {}\n\nExample:\n", self.about, self.usage);
        for example in &self.section("Example").entries {
            text += &format!("  {}\n", example.name);
        }
        text += "```\n";
        let mut links = Vec::new();
        for section in &self.sections {
            let title = &section.title;
            if shared.contains(&section) {
                links.push(format!("[{title}](#{})", title.to_lowercase()));
            } else if title != "Example" && section.rows().next().is_some() {
                text += &format!("\n{}", section.table());
            }
        }
        text + &format!("\nIt also takes the flags under {}.\n", links.join(" and "))
    }
}

impl Section {
    fn read(&mut self, line: &str) {
        if line.starts_with(DESCRIPTION_INDENT) {
            let entry = self.entries.last_mut().unwrap();
            // Each line is a paragraph, an item of a list, or a note in brackets.
            let is_note = ["[", "Possible values:"].map(|start| line.trim().starts_with(start));
            let runs_on = entry.text.is_empty() || is_note.contains(&true);
            entry.text += if runs_on { " " } else { "<br>" };
            entry.text += &line.trim().replace("Possible values:", "<br>Values:");
            entry.text = Vec::from_iter(entry.text.split_whitespace()).join(" ");
        } else {
            let (name, text) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
            self.entries.push(Entry {
                name: name.to_owned(),
                text: text.trim().to_owned(),
            });
        }
    }

    fn rows(&self) -> impl Iterator<Item = String> {
        let entries = self.entries.iter();
        let entries = entries.filter(|entry| !entry.name.ends_with("--help"));
        entries.map(|Entry { name, text }| {
            let [name, text] = [name, text].map(|cell| cell.replace('|', r"\|"));
            format!("| `{name}` | {text} |\n")
        })
    }

    fn table(&self) -> String {
        let rows = String::from_iter(self.rows());
        format!("| {} | |\n| --- | --- |\n{rows}", self.title)
    }
}
