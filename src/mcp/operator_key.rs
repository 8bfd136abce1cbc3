//! Audiobookshelf 2.26.0 goes on honouring the API key of a user who has been switched off, so
//! library calls with the operator's key would never notice.

use std::cell::Cell;
use std::time::Duration;

use jiff::Timestamp;

use crate::error::{Code, Result};
use crate::ports::Ports;
use crate::tools::Context;

const INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct OperatorKeyCheck {
    next: Cell<Timestamp>,
}

impl OperatorKeyCheck {
    /// The first check is a minute away, because an instance that serves one request would
    /// otherwise pay for it with every call.
    pub(super) fn new(ports: &Ports) -> Self {
        let next = ports.clock.after(INTERVAL).into();
        Self { next }
    }

    pub(super) async fn run_if_due(&self, cx: &Context) -> Result<()> {
        let clock = &cx.ports.clock;
        if clock.is_waiting(self.next.get(), INTERVAL) {
            return Ok(());
        }
        match cx.user_id().await {
            Ok(_) => self.next.set(clock.after(INTERVAL)),
            Err(error) if error.code == Code::Unauthorized => return Err(error),
            // The call's own requests report an outage.
            Err(_) => {}
        }
        Ok(())
    }
}
