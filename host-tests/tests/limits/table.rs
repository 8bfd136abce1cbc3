//! Keeps the table and the tests in step.

use std::fs;
use std::path::Path;

fn rust_under(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| rust_under(&entry.unwrap().path()))
            .collect(),
        Err(_) if path.extension().is_some_and(|kind| kind == "rs") => {
            fs::read_to_string(path).unwrap()
        }
        Err(_) => String::new(),
    }
}

#[test]
fn each_row_names_tests_that_exist() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let code = ["src", "host", "host-tests"].map(|folder| rust_under(&root.join(folder)));
    let page = fs::read_to_string(root.join("docs/development/limits.md")).unwrap();
    let rows = page.lines().filter(|line| line.starts_with('|')).skip(2);
    let rows = Vec::from_iter(rows.filter(|row| !row.starts_with("| **")));
    assert!(!rows.is_empty());
    for row in rows {
        let comment = row.split_once("<!-- ");
        let comment = comment.and_then(|(_, rest)| rest.split_once(" -->"));
        let (tests, _) = comment.unwrap_or_else(|| panic!("no test is named in {row}"));
        for test in tests.split(' ') {
            let exists = code
                .iter()
                .any(|code| code.contains(&format!("fn {test}(")));
            assert!(exists, "there is no test {test}");
        }
    }
}
