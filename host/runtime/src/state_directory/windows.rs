//! Gives the component's store on Windows the file semantics that it has elsewhere.
//!
//! The store decides a race by which contender's `rename` or `unlink` finds a name. Windows opens the
//! file and then acts on the handle, so both can succeed. Here each runs under a lock between processes.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use wasmtime::Result;
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::filesystem::{WasiFilesystemCtxView, WasiFilesystemView};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Descriptor, DescriptorType, ErrorCode, HostDescriptor, PathFlags,
};

/// The version must be the one that `wasmtime_wasi` defines.
const INTERFACE: &str = "wasi:filesystem/types@0.2.12";
/// The store ignores names that contain a dot.
pub(crate) const LOCK_FILE: &str = ".lock";
const MAX_ATTEMPTS: u32 = 200;
const PAUSE: Duration = Duration::from_millis(5);

type Handle = Resource<Descriptor>;

pub(crate) trait LockedState: WasiFilesystemView + 'static {
    /// The path of [`LOCK_FILE`], if the instance has state.
    fn lock_file(&self) -> Option<PathBuf>;
}

enum Change {
    Rename { to: Handle, new_path: String },
    RemoveFile,
    RemoveDirectory,
}

/// Replaces four functions that `linker` already has.
pub(crate) fn add_to_linker<T: LockedState>(linker: &mut Linker<T>) -> Result<()> {
    let mut types = linker.allow_shadowing(true).instance(INTERFACE)?;
    types.func_wrap_async(
        "[method]descriptor.rename-at",
        |mut store, (from, path, to, new_path): (Handle, String, Handle, String)| {
            let change = Change::Rename { to, new_path };
            Box::new(async move { change.make(store.data_mut(), from, path).await })
        },
    )?;
    types.func_wrap_async(
        "[method]descriptor.unlink-file-at",
        |mut store, (from, path): (Handle, String)| {
            Box::new(async move { Change::RemoveFile.make(store.data_mut(), from, path).await })
        },
    )?;
    types.func_wrap_async(
        "[method]descriptor.remove-directory-at",
        |mut store, (from, path): (Handle, String)| {
            let change = Change::RemoveDirectory;
            Box::new(async move { change.make(store.data_mut(), from, path).await })
        },
    )?;
    types.func_wrap_async(
        "[method]descriptor.sync",
        |mut store, (file,): (Handle,)| {
            Box::new(async move {
                // Windows flushes only a handle that is open for writing, which a directory's is not.
                match error_code(store.data_mut().filesystem().sync(file).await)? {
                    Err(ErrorCode::Access) => Ok((Ok(()),)),
                    outcome => Ok((outcome,)),
                }
            })
        },
    )
}

impl Change {
    async fn make(
        self,
        guest: &mut impl LockedState,
        from: Handle,
        path: String,
    ) -> Result<(Result<(), ErrorCode>,)> {
        let _lock = match guest.lock_file().map(lock).transpose() {
            Ok(lock) => lock,
            Err(error) => return Ok((Err(error.into()),)),
        };
        for _ in 0..MAX_ATTEMPTS {
            match error_code(self.attempt(guest.filesystem(), &from, path.clone()).await)? {
                // Windows refuses while another instance or a virus scanner has the name open.
                Err(ErrorCode::Access) => sleep(PAUSE),
                outcome => return Ok((outcome,)),
            }
        }
        Ok((Err(ErrorCode::Access),))
    }

    async fn attempt(
        &self,
        mut files: WasiFilesystemCtxView<'_>,
        from: &Handle,
        path: String,
    ) -> FsResult<()> {
        match self {
            Self::RemoveFile => files.unlink_file_at(borrow(from), path).await,
            Self::RemoveDirectory => files.remove_directory_at(borrow(from), path).await,
            Self::Rename { to, new_path } => {
                // Windows would report a directory that is in the way as a lack of permission.
                let target = files.stat_at(borrow(to), PathFlags::empty(), new_path.clone());
                let target = target.await.map(|target| target.type_);
                if matches!(target, Ok(DescriptorType::Directory)) {
                    return Err(ErrorCode::Exist.into());
                }
                let (from, to) = (borrow(from), borrow(to));
                files.rename_at(from, path, to, new_path.clone()).await
            }
        }
    }
}

/// Waits for the lock, which lasts until the file is closed or the process ends.
fn lock(path: PathBuf) -> io::Result<File> {
    let mut options = File::options();
    let file = options
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    file.lock().map(|()| file)
}

fn borrow(handle: &Handle) -> Handle {
    Resource::new_borrow(handle.rep())
}

/// Separates an error for the component from one that traps it.
fn error_code(outcome: FsResult<()>) -> Result<Result<(), ErrorCode>> {
    match outcome {
        Ok(()) => Ok(Ok(())),
        Err(error) => error.downcast().map(Err),
    }
}
