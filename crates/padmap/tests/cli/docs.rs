//! Runs the examples in the manual.
//!
//! A `c` block that starts with `// NAME` is a file. In a `console` block, each `$ padmap` line is run among
//! those files and must print the lines after it, where `...` stands for any lines.

use std::path::Path;

use crate::{folder, run_in};

/// Returns how many commands it ran.
fn check(page: &Path, root: &Path) -> usize {
    let text = std::fs::read_to_string(page).unwrap().replace("\r\n", "\n");
    let blocks: Vec<_> = text.split("```").skip(1).step_by(2).collect();
    let files: Vec<_> = blocks
        .iter()
        .filter_map(|block| Some((block.strip_prefix("c\n// ")?.lines().next()?, &block[2..])))
        .collect();
    let folder = folder(&files);
    std::fs::create_dir(folder.path().join("examples")).unwrap();
    for example in std::fs::read_dir(root.join("examples")).unwrap().map(Result::unwrap) {
        std::fs::copy(example.path(), folder.path().join("examples").join(example.file_name())).unwrap();
    }

    let examples = blocks
        .iter()
        .filter_map(|block| block.strip_prefix("console\n"))
        .flat_map(|block| block.split("$ padmap ").skip(1));
    let run = |example: &str| {
        let (command, expected) = example.split_once('\n').unwrap();
        let arguments = shlex::split(command).unwrap();
        let run = run_in(folder.path(), &arguments.iter().map(String::as_str).collect::<Vec<_>>(), b"");
        let compare = snapbox::Assert::new().normalize_paths(false);
        compare.eq(run.stderr + &run.stdout, snapbox::Data::text(expected));
    };
    examples.map(run).count()
}

#[test]
fn examples_print_what_the_manual_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let commands: usize = pages
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .map(|page| check(&page, &root))
        .sum();
    assert!(commands >= 15, "only {commands} examples were found");
}
