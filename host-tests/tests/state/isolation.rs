//! Runs a test again in Linux namespaces of its own, where every port is free and it may mount.

use std::env;
use std::io::Write;
use std::process::Command;

const INSIDE: &str = "TEST_IS_ISOLATED";

/// Makes a test of each `async fn()` named, to be run by one of this module's two functions.
macro_rules! isolated {
    ($run:ident: $($test:ident),+ $(,)?) => {
        mod isolated {
            $(#[tokio::test]
            async fn $test() {
                let name = concat!(module_path!(), "::", stringify!($test));
                $crate::isolation::$run(name, super::$test()).await;
            })+
        }
    };
}
pub(crate) use isolated;

pub(crate) async fn with_mounts(name: &str, test: impl Future<Output = ()>) {
    if env::var_os(INSIDE).is_some() {
        test.await;
    } else if !rerun(name, "--mount", "mount -t tmpfs none /mnt && umount /mnt") {
        // Unlike `eprintln!`, this is not captured when the test passes.
        writeln!(
            std::io::stderr(),
            "SKIPPED, needs `unshare --user --mount`: {name}"
        )
        .ok();
    }
}

/// Where there are no namespaces, these tests take turns on the machine's own loopback.
pub(crate) async fn with_any_port(name: &str, test: impl Future<Output = ()>) {
    static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    if env::var_os(INSIDE).is_some()
        || !rerun(
            name,
            "--net",
            "PATH=$PATH:/usr/sbin:/sbin ip link set lo up",
        )
    {
        let _turn = TURN.lock().await;
        test.await;
        // Lets the mock's listener close.
        tokio::task::yield_now().await;
    }
}

/// Says whether this machine could.
fn rerun(name: &str, namespace: &str, preparation: &str) -> bool {
    let inside = || {
        let mut command = Command::new("unshare");
        command.args(["--user", "--map-root-user", namespace, "sh", "-c"]);
        command.args([&format!("{preparation} && exec \"$@\""), "sh"]);
        command
    };
    if !inside()
        .arg("true")
        .output()
        .is_ok_and(|probe| probe.status.success())
    {
        return false;
    }
    let (_crate, name) = name.split_once("::").unwrap();
    let output = inside()
        .arg(env::current_exe().unwrap())
        .args(["--exact", "--include-ignored", name])
        .env(INSIDE, "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success() && said.contains(" 1 passed"),
        "{said}"
    );
    true
}
