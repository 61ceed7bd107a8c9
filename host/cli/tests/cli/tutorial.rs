//! The tutorial, followed as it is written.

use super::*;

#[test]
fn the_tutorials_files_and_commands_work_in_their_order() {
    let tutorial = fs::read_to_string(guests::repository().join("docs/tutorial.md")).unwrap();
    let (mut folder, mut here, mut commands) = (Folder::empty(), "", 0);
    let _turn = turn_to_build_the_sdk();
    let pieces: Vec<_> = tutorial.split("```").collect();
    for [prose, block] in pieces.as_chunks().0 {
        let (language, code) = block.split_once('\n').unwrap();
        if language != "sh" {
            let path = prose.rsplit_once("Write `").unwrap().1.split('`').next().unwrap();
            folder = folder.with(&format!("{here}/{path}"), code);
            continue;
        }
        for line in code.lines() {
            if let Some(project) = line.strip_prefix("cd ") {
                here = project;
                folder.pin_dependencies(project);
            }
            if let Some(arguments) = line.strip_prefix("roost ") {
                let printed =
                    Printed::by(folder.command(arguments).current_dir(folder.path(here)), 0);
                assert!(!printed.err.contains("warning"), "`{line}` warns:\n{}", printed.err);
                commands += 1;
            }
        }
    }
    assert_eq!(commands, 6);
}
