//! The program closes state that others could reach, and changes the mode of nothing else.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use host_tests::harness::{Abs, Runtime};
use host_tests::mock::Options;

use crate::files;
use crate::household::Household;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

/// As a umask of 022 leaves them.
fn open_all(root: &Path) {
    for path in files::tree(root).into_iter().chain([root.into()]) {
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }
}

#[tokio::test]
async fn a_directory_of_state_is_closed_and_one_with_other_things_keeps_its_mode() {
    let abs = Abs::mocked(Options::default()).await;
    let mut home = Household::new(&abs, Runtime::ProgramHttp);
    let root = home.state().to_owned();
    // First while it is empty, and then with state.
    for _ in 0..2 {
        open_all(&root);
        home.start().await;
        assert_eq!(mode(&root), 0o700);
        home.signed_in().await;
        home.kill();
    }

    fs::create_dir_all(root.join("clients/acme")).unwrap();
    open_all(&root);
    home.start().await;
    assert_eq!([mode(&root), mode(&root.join("clients"))], [0o755; 2]);
    for record in files::records(&root) {
        assert_eq!(mode(record.value.parent().unwrap()), 0o700);
    }
}

#[tokio::test]
async fn a_home_directory_keeps_its_mode_even_if_it_is_empty() {
    let abs = Abs::mocked(Options::default()).await;
    let mut home = Household::new(&abs, Runtime::ProgramHttp);
    let root = home.state().to_owned();
    home.launch = home.launch.set("HOME", root.to_str().unwrap());
    open_all(&root);
    home.start().await;
    home.add("Diary", "Words.").await;
    home.kill();
    assert_eq!(mode(&root), 0o755);
    for path in files::tree(&root) {
        assert_eq!(mode(&path) & 0o077, 0, "{}", path.display());
    }
}
