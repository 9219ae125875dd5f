//! Links within the repository, and their anchors.

use burn_rbm_tests::{Page, in_repository, pages};

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages().into_iter().chain([Page::read("CHANGELOG.md")]) {
        for link in links(&page).filter(|link| !exists(&page, link)) {
            broken.push(format!("{}: {link}", page.path));
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read("README.md");
    for page in pages().iter().filter(|page| page.path != readme.path) {
        let is_linked = links(&readme).any(|link| link == page.path);
        assert!(is_linked, "{}", page.path);
    }
}

/// The targets of a page's links and pictures, apart from those on the web.
fn links(page: &Page) -> impl Iterator<Item = &str> {
    let between = |start, end| {
        let rests = page.prose.split(start).skip(1);
        rests.map(move |rest: &str| rest.split_once(end).unwrap().0)
    };
    let targets = between("](", ')').chain(between("src=\"", '"'));
    targets.filter(|target| !target.contains("://"))
}

fn exists(page: &Page, link: &str) -> bool {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    let path = match page.path.rsplit_once('/') {
        _ if file.is_empty() => page.path.clone(),
        Some((folder, _)) => format!("{folder}/{file}"),
        None => file.to_owned(),
    };
    in_repository(&path).exists() && (fragment.is_empty() || has_anchor(&path, fragment))
}

fn has_anchor(path: &str, fragment: &str) -> bool {
    let prose = Page::read(path).prose;
    let mut headings = prose.lines().filter(|line| line.starts_with('#'));
    headings.any(|heading| anchor(heading) == fragment)
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase();
    let is_punctuation = |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter);
    title.replace(is_punctuation, "").replace(' ', "-")
}
