//! Connects JavaScript's abort signals to Rust's cancellation by drop.

use futures_channel::oneshot;
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{AbortController, AbortSignal};

/// This guard aborts its signal when it is dropped.
pub(super) struct AbortOnDrop(AbortController);

impl AbortOnDrop {
    pub(super) fn new() -> Result<Self, JsValue> {
        AbortController::new().map(Self)
    }

    pub(super) fn signal(&self) -> AbortSignal {
        self.0.signal()
    }
}

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Ends when `signal` is aborted.
pub(super) async fn aborted(signal: AbortSignal) {
    struct Listening(AbortSignal);

    impl Drop for Listening {
        fn drop(&mut self) {
            self.0.set_onabort(None);
        }
    }

    if signal.aborted() {
        return;
    }
    let (notify, notified) = oneshot::channel();
    let listener: Closure<dyn FnMut()> = Closure::once(move || _ = notify.send(()));
    signal.set_onabort(Some(listener.as_ref().unchecked_ref()));
    let _listening = Listening(signal);
    _ = notified.await;
}
