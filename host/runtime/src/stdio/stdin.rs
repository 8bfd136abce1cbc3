//! Standard input, read on the runtime's own thread.
//!
//! wasmtime reads it on a second thread, which adds two wake-ups to every message.

use std::sync::Arc;

use wasmtime_wasi::cli::StdinStream;

pub(super) fn open() -> Arc<dyn StdinStream + Sync> {
    // A pipe, socket or terminal can be waited on. A file cannot, and keeps wasmtime's reader.
    #[cfg(unix)]
    if let Ok(stdin) = polled::Stdin::new() {
        return Arc::new(stdin);
    }
    Arc::new(std::io::stdin())
}

#[cfg(unix)]
mod polled {
    use std::io;
    use std::os::fd::BorrowedFd;
    use std::sync::Arc;

    use bytes::Bytes;
    use rustix::buffer::spare_capacity;
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::Errno;
    use tokio::io::unix::AsyncFd;
    use tokio::io::{AsyncRead, Interest};
    use wasmtime_wasi::async_trait;
    use wasmtime_wasi::cli::{IsTerminal, StdinStream};
    use wasmtime_wasi::p2::{InputStream, Pollable, StreamError, StreamResult};

    const LARGEST_READ: usize = 64 * 1024;

    /// The descriptor stays in blocking mode, which it may share with stdout or with a shell, so
    /// it is read only when `poll` says that a read will not wait.
    #[derive(Clone)]
    pub(super) struct Stdin(Arc<AsyncFd<BorrowedFd<'static>>>);

    impl Stdin {
        pub(super) fn new() -> io::Result<Self> {
            let stdin = rustix::stdio::stdin();
            // SAFETY: nothing closes or replaces standard input.
            let descriptor = unsafe { AsyncFd::register_with_interest(stdin, Interest::READABLE) }?;
            Ok(Self(Arc::new(descriptor)))
        }

        fn is_readable(&self) -> bool {
            let mut descriptors = [PollFd::new(self.0.get_ref(), PollFlags::IN)];
            rustix::io::retry_on_intr(|| poll(&mut descriptors, Some(&Timespec::default())))
                != Ok(0)
        }
    }

    impl IsTerminal for Stdin {
        fn is_terminal(&self) -> bool {
            io::IsTerminal::is_terminal(self.0.get_ref())
        }
    }

    impl StdinStream for Stdin {
        fn async_stream(&self) -> Box<dyn AsyncRead + Send + Sync> {
            io::stdin().async_stream()
        }

        fn p2_stream(&self) -> Box<dyn InputStream> {
            Box::new(self.clone())
        }
    }

    #[async_trait]
    impl Pollable for Stdin {
        async fn ready(&mut self) {
            while !self.is_readable() {
                match self.0.readable().await {
                    Ok(mut event) => event.clear_ready(),
                    Err(_) => return,
                }
            }
        }
    }

    #[async_trait]
    impl InputStream for Stdin {
        fn read(&mut self, size: usize) -> StreamResult<Bytes> {
            if size == 0 || !self.is_readable() {
                return Ok(Bytes::new());
            }
            let mut bytes = Vec::with_capacity(size.min(LARGEST_READ));
            match rustix::io::read(self.0.get_ref(), spare_capacity(&mut bytes)) {
                Ok(0) => Err(StreamError::Closed),
                Ok(_) | Err(Errno::AGAIN | Errno::INTR) => Ok(bytes.into()),
                Err(error) => Err(StreamError::LastOperationFailed(error.into())),
            }
        }
    }
}
