//! What keeps the repository usable as a checkout on any system, and as packages.

use std::process::Command;

use roost_tests::guests::repository;

#[test]
fn no_symbolic_link_is_tracked() {
    // A source archive has no index to ask.
    if !repository().join(".git").exists() {
        return;
    }
    let mut git = Command::new("git");
    let listed = git.args(["ls-files", "--stage"]).current_dir(repository()).output().unwrap();
    assert!(listed.status.success(), "{}", String::from_utf8_lossy(&listed.stderr));
    let files = String::from_utf8(listed.stdout).unwrap();
    let links: Vec<_> = files.lines().filter(|file| file.starts_with("120000 ")).collect();
    assert!(links.is_empty(), "Windows checks these out as text files: {links:#?}");
}
