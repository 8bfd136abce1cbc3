//! Runs each target over its seeds, among which is every input that has ever made it fail.

use std::fs;
use std::path::{Path, PathBuf};

use fuzz::{TARGETS, Target};

fn entries(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn every_target_passes_its_seeds() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let directories = entries(&root.join("seeds"));
    assert_eq!(directories.len(), TARGETS.len());
    let mut failed = Vec::new();
    for directory in directories {
        let name = directory.file_name().unwrap().to_str().unwrap();
        let target = Target::named(name).expect(name);
        let dictionary = root.join(format!("dictionaries/{name}.dict"));
        assert!(dictionary.is_file(), "{name} has no dictionary");
        let seeds = entries(&directory).into_iter();
        failed.extend(seeds.filter(|seed| !target.passes(&fs::read(seed).unwrap())));
    }
    assert!(failed.is_empty(), "{failed:#?}");
}
