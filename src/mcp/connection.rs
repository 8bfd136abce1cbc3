//! A conversation with one client over a channel that stays open: stdio, or the WIT export.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures_util::future::abortable;
use futures_util::stream::AbortHandle;
use jiff::Timestamp;
use serde_json::Value;

use super::client::Client;
use super::confirmation::CONFIRMATION_LIFETIME;
use super::dispatch::Step;
use super::elicitation::{Answer, Dialog};
use super::jsonrpc::{
    Incoming, MAX_MESSAGE_BYTES, Message, Request, Response, RpcError, estimated_size,
};
use super::peer::{Outbox, Peer};
use super::server::Server;
use super::task_queue::TaskQueue;
use crate::auth::Caller;

const MAX_DIALOGS: usize = 256;

/// A guard that is dropped once everything that answers a message has been sent.
pub type CompletionGuard = Box<dyn Any>;

pub struct Connection {
    server: Rc<Server>,
    caller: Rc<Caller>,
    outbox: Outbox,
    session: Cell<Option<Client>>,
    /// The work that follows an answered call goes here.
    background: TaskQueue,
    /// The requests under way, by their id as JSON.
    running: RefCell<HashMap<String, AbortHandle>>,
    /// The calls with an open dialog, by the id of our `elicitation/create` request.
    waiting: RefCell<HashMap<String, SuspendedCall>>,
}

/// A call that is held until the person answers.
struct SuspendedCall {
    request: Request,
    client: Client,
    dialog: Dialog,
    deadline: Timestamp,
    estimated_size: usize,
    guard: Option<CompletionGuard>,
}

impl Connection {
    /// Everything for the client goes to `outbox`.
    pub fn new(server: Rc<Server>, outbox: Outbox) -> Self {
        Self {
            caller: Rc::new(Caller::operator(&server.config, "")),
            server,
            outbox,
            session: Cell::default(),
            background: TaskQueue::channel().0,
            running: RefCell::default(),
            waiting: RefCell::default(),
        }
    }

    /// Continues the session that another connection's handshake began.
    pub fn in_session(self, session: Option<Client>) -> Self {
        self.session.set(session);
        self
    }

    /// Without a queue, the work that would follow an answered call is left out.
    pub fn with_background(self, background: TaskQueue) -> Self {
        Self { background, ..self }
    }

    pub fn session(&self) -> Option<Client> {
        self.session.get()
    }

    /// Handles one message or batch. Any number of calls may run concurrently.
    pub async fn handle(&self, bytes: &[u8]) {
        self.handle_with_guard(bytes, None).await;
    }

    pub async fn handle_with_guard(&self, bytes: &[u8], guard: Option<CompletionGuard>) {
        match Incoming::parse(bytes) {
            Incoming::One(message) => self.handle_message(message, guard).await,
            Incoming::Batch(batch) => match Client::for_batch(self.session.get()) {
                Ok(client) => {
                    batch
                        .iter()
                        .filter_map(Message::cancelled_request)
                        .for_each(|id| self.cancel(id));
                    // A batch cannot be cancelled, so its writes never outlive it.
                    let peer = self.peer(client, TaskQueue::channel().0);
                    if let Some(response) = self.server.respond_to_batch(batch, &peer).await {
                        self.send(response.json);
                    }
                }
                Err(error) => self.send(Response::error(&Value::Null, error).json),
            },
        }
    }

    /// Ends the calls whose dialog has had no answer in time.
    pub async fn end_unanswered_dialogs(&self) {
        let now = self.server.ports.clock.now();
        let expired: Vec<_> = self
            .waiting
            .borrow_mut()
            .extract_if(|_, waiting| waiting.deadline <= now)
            .collect();
        for (dialog_id, waiting) in expired {
            self.send(Dialog::expiry_notice(&dialog_id));
            self.resume(waiting, Answer::None).await;
        }
    }

    async fn handle_message(&self, message: Message, guard: Option<CompletionGuard>) {
        if let Some(id) = message.cancelled_request() {
            self.cancel(id);
        }
        match message {
            Message::Request(request) => match Client::of(&request, self.session.get()) {
                Ok(client) => {
                    if request.method == "initialize" && !client.revision.is_stateless() {
                        self.session.set(Some(client));
                    }
                    self.run(request, client, guard).await;
                }
                Err(error) => self.send(Response::error(&request.id, error).json),
            },
            Message::Reply { id, result } => {
                self.end_unanswered_dialogs().await;
                let waiting = self
                    .waiting
                    .borrow_mut()
                    .remove(id.as_str().unwrap_or_default());
                if let Some(waiting) = waiting {
                    self.resume(waiting, Answer::of(result.as_ref())).await;
                }
            }
            Message::Invalid(response) => self.send(response.json),
            Message::Notification { .. } => {}
        }
    }

    async fn resume(&self, mut waiting: SuspendedCall, answer: Answer) {
        waiting.dialog.put_answer(&mut waiting.request, answer);
        self.run(waiting.request, waiting.client, waiting.guard)
            .await;
    }

    async fn run(&self, request: Request, client: Client, guard: Option<CompletionGuard>) {
        let (tasks, finish_tasks) = TaskQueue::channel();
        let (id, peer) = (request.id.to_string(), self.peer(client, tasks));
        let (work, handle) = abortable(self.server.respond(&request, &peer));
        self.running.borrow_mut().insert(id.clone(), handle);
        let step = work.await;
        self.running.borrow_mut().remove(&id);
        match step {
            Ok(Step::Done(response)) => {
                self.send(response.json);
                self.background.spawn(finish_tasks);
            }
            Ok(Step::Ask(dialog)) => {
                let held = serde_json::to_vec(&(&request.id, &request.params));
                let estimated_size = estimated_size(&held.unwrap_or_default());
                if !self.can_open_dialog(estimated_size) {
                    let error = RpcError::invalid_request(
                        "Nothing was changed: too many confirmations are open. Answer those first.",
                    );
                    return self.send(Response::error(&request.id, error).json);
                }
                let ports = &self.server.ports;
                let (dialog_id, deadline) =
                    (ports.random.id(), ports.clock.after(CONFIRMATION_LIFETIME));
                self.send(dialog.as_request(&dialog_id));
                self.waiting.borrow_mut().insert(
                    dialog_id,
                    SuspendedCall {
                        request,
                        client,
                        dialog,
                        deadline,
                        estimated_size,
                        guard,
                    },
                );
            }
            Err(_cancelled) => {
                drop(peer);
                finish_tasks.await;
            }
        }
    }

    fn can_open_dialog(&self, estimated_size: usize) -> bool {
        let waiting = self.waiting.borrow();
        let held: usize = waiting.values().map(|waiting| waiting.estimated_size).sum();
        waiting.is_empty()
            || (waiting.len() < MAX_DIALOGS && held + estimated_size <= MAX_MESSAGE_BYTES)
    }

    fn cancel(&self, id: &Value) {
        if let Some(handle) = self.running.borrow().get(&id.to_string()) {
            handle.abort();
        }
        self.waiting
            .borrow_mut()
            .retain(|_, waiting| waiting.request.id != *id);
    }

    fn peer(&self, client: Client, tasks: TaskQueue) -> Peer {
        Peer {
            client,
            caller: self.caller.clone(),
            outbox: self.outbox.clone(),
            tasks,
        }
    }

    fn send(&self, message: String) {
        // This fails only once the client has gone.
        let _ = self.outbox.unbounded_send(message);
    }
}
