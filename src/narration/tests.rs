//! Jobs and limits, with time and the provider as inputs.

mod access;
mod book;
mod confirmation;
mod earlier;
mod limits;
mod migration;
mod providers;
mod slow_providers;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use futures_executor::block_on;
use http::Response;
use serde_json::{Value, json};

use super::job::record as job;
use super::user_store::UserStore;
use super::*;
use crate::auth::CredentialRef;
use crate::config::Config;
use crate::error::{Code, Result};
use crate::ports::Body;
use crate::ports::Ports;
use crate::strings::digest;
use crate::testing::{TestClock, TestPorts};
use crate::text;

/// Of 24 ms each: enough for any part of [`Fixture::document`].
const FRAMES_PER_PART: usize = 1900;
const DAY: Duration = Duration::from_secs(86_400);

struct Fixture {
    narrator: Narrator,
    test: TestPorts,
    /// What the provider was asked to speak, refused or not.
    inputs: Rc<RefCell<Vec<String>>>,
    /// The bodies of the same requests.
    bodies: Rc<RefCell<Vec<Value>>>,
    /// Audiobookshelf's status and body for `/api/me`.
    me: Rc<RefCell<(u16, Value)>>,
    /// How long the provider takes for a part.
    delay: Rc<Cell<Duration>>,
}

/// `refusal` is given the number of earlier requests.
fn fixture(
    settings: &[(&str, &str)],
    refusal: impl Fn(usize) -> Option<Response<Body>> + 'static,
) -> Fixture {
    let inputs = Rc::<RefCell<Vec<String>>>::default();
    let bodies = Rc::<RefCell<Vec<Value>>>::default();
    let (seen, seen_bodies) = (inputs.clone(), bodies.clone());
    let user = json!({"id": "user", "username": "ann", "isActive": true});
    let me = Rc::new(RefCell::new((200, user)));
    let (delay, clock) = (
        Rc::<Cell<Duration>>::default(),
        Rc::new(OnceCell::<Rc<TestClock>>::new()),
    );
    let shared = (me.clone(), delay.clone(), clock.clone());
    let test = TestPorts::new(move |request| {
        let (me, delay, clock) = &shared;
        if request.uri().path() == "/api/me" {
            let (status, user) = &*me.borrow();
            return Ok(refused(*status, &user.to_string()));
        }
        let Body::Full(body) = request.into_body() else {
            unreachable!()
        };
        let Ok(body) = serde_json::from_slice::<Value>(&body) else {
            return Ok(refused(404, ""));
        };
        clock.get().unwrap().advance(delay.get());
        let refusal = refusal(seen.borrow().len());
        seen.borrow_mut()
            .push(body["input"].as_str().unwrap().into());
        seen_bodies.borrow_mut().push(body);
        Ok(refusal.unwrap_or_else(|| Response::new(audio::silence(FRAMES_PER_PART).into())))
    });
    clock.get_or_init(|| test.clock.clone());
    let providers = [
        ("AUDIOBOOKSHELF_URL", "http://localhost:13378"),
        ("AUDIOBOOKSHELF_API_KEY", "key"),
        ("SPEECH_PROVIDERS", "a,b"),
        ("SPEECH_A_URL", "http://a.test"),
        ("SPEECH_A_API_KEY", "secret-speech-key"),
        ("SPEECH_A_MODELS", "a1,a2"),
        ("SPEECH_A_VOICES", "ann,amy"),
        ("SPEECH_B_URL", "http://b.test"),
        ("SPEECH_B_MODELS", "b1,b2"),
        ("SPEECH_B_VOICES", "bob,Ben"),
    ];
    let vars = providers
        .iter()
        .chain(settings)
        .map(|&(name, value)| (name.into(), value.into()));
    let narrator = Narrator::new(
        Config::from_vars(vars).unwrap().into(),
        test.ports.clone(),
        "user",
    );
    Fixture {
        narrator,
        test,
        inputs,
        bodies,
        me,
        delay,
    }
}

fn refused(status: u16, body: &str) -> Response<Body> {
    Response::builder()
        .status(status)
        .body(body.to_owned().into())
        .unwrap()
}

fn whole(document: &str) -> AudiobookRequest<'_> {
    AudiobookRequest {
        document,
        ..AudiobookRequest::default()
    }
}

impl Fixture {
    /// A document of `parts` parts, each of 1,501 characters.
    fn document(&self, title: &str, parts: usize) -> String {
        let source: String = (0..parts)
            .map(|part| format!("{part:01500}.\n\n"))
            .collect();
        let text = text::from_markdown(&source).unwrap();
        block_on(self.narrator.documents().add(Some(title), &text, None))
            .unwrap()
            .0
            .id
    }

    fn create(&self, document: &str) -> Result<Job> {
        self.order(&whole(document))
    }

    fn order(&self, request: &AudiobookRequest) -> Result<Job> {
        let plan = block_on(self.narrator.audiobooks().plan(request))?;
        block_on(
            self.narrator
                .audiobooks()
                .start(plan, &CredentialRef::Operator, None),
        )
    }

    fn step(&self, job: &Job) -> Next {
        let UserStore { config, ports, .. } = self.narrator.user.clone();
        let worker = Worker {
            config,
            ports,
            credentials: crate::oauth::credential,
        };
        block_on(worker.step(&job::partition(&job.id), DAY))
    }

    /// Takes every step, and gives the job as it ended and the time that it took.
    fn finish(&self, job: &Job) -> (Job, Duration) {
        let clock = &self.narrator.user.ports.clock;
        let started = clock.now();
        while let Next::At(due) = self.step(job) {
            self.test.clock.advance(
                due.duration_since(clock.now())
                    .try_into()
                    .unwrap_or_default(),
            );
        }
        (
            block_on(self.narrator.audiobooks().get(&job.id)).unwrap(),
            clock.since(started),
        )
    }
}

#[test]
fn a_job_waits_as_long_as_the_provider_asks() {
    let fixture = fixture(&[], |earlier| {
        let limited = Response::builder().status(429).header("retry-after", "90");
        (earlier == 1).then(|| limited.body(Body::empty()).unwrap())
    });
    let (job, took) = fixture.finish(&fixture.create(&fixture.document("T", 40)).unwrap());
    assert_eq!(
        (job.status, job.milliseconds(), took.as_secs()),
        (Status::Ready, 40 * 24 * FRAMES_PER_PART as u64, 90)
    );
    assert_eq!(fixture.inputs.borrow().len(), 41);
}

#[test]
fn a_spent_quota_fails_at_once_and_a_repeat_pays_only_for_the_rest() {
    let spent = r#"{"error":{"code":"insufficient_quota"}}"#;
    let fixture = fixture(&[("NARRATION_DAILY_CHARACTERS", "7600")], |earlier| {
        (earlier == 2).then(|| refused(429, spent))
    });
    let document = fixture.document("T", 5);
    let (failed, took) = fixture.finish(&fixture.create(&document).unwrap());
    assert_eq!((failed.status, took), (Status::Failed, Duration::ZERO));
    assert!(failed.failure.unwrap().contains("quota is spent"));

    let (resumed, _) = fixture.finish(&fixture.create(&document).unwrap());
    assert_eq!((resumed.id, resumed.status), (failed.id, Status::Ready));
    assert_eq!(fixture.inputs.borrow().len(), 6);
}

#[test]
fn a_lasting_fault_ends_the_job_with_its_cause_and_without_the_key() {
    let echo = r#"{"detail":{"message":"No voice for secret-speech-key"}}"#;
    let cases = [
        (400, echo, "No voice for [redacted]", 1),
        (401, echo, "SPEECH_A_API_KEY", 1),
        (200, "<html>", "not MP3", 1),
        (503, "", "HTTP 503", 10),
    ];
    for (status, body, cause, requests) in cases {
        let fixture = fixture(&[], move |_| Some(refused(status, body)));
        let failure = fixture
            .finish(&fixture.create(&fixture.document("T", 1)).unwrap())
            .0
            .failure
            .unwrap();
        assert!(
            failure.contains(cause) && !failure.contains("secret"),
            "{failure}"
        );
        assert_eq!(fixture.inputs.borrow().len(), requests);
    }
}

#[test]
fn a_held_lease_keeps_others_off_until_it_runs_out() {
    let fixture = fixture(&[], |_| None);
    let job = fixture.create(&fixture.document("T", 1)).unwrap();
    block_on(crate::storage::Lease::take(
        &fixture.test.ports,
        job::lease_key(&job.id),
        LEASE,
    ))
    .unwrap()
    .unwrap();
    assert_eq!(fixture.step(&job), Next::Busy);
    assert!(fixture.inputs.borrow().is_empty());
    fixture.test.clock.advance(LEASE);
    assert_eq!(fixture.finish(&job).0.status, Status::Ready);
}

#[test]
fn the_daily_limit_says_when_there_is_room_and_deleting_does_not_reset_it() {
    let fixture = fixture(&[("NARRATION_DAILY_CHARACTERS", "4000")], |_| None);
    let too_long = fixture.create(&fixture.document("Long", 3)).err().unwrap();
    assert_eq!(
        (too_long.code, too_long.retry_after_ms),
        (Code::TooLarge, None)
    );

    let first = fixture.document("First", 2);
    let (job, _) = fixture.finish(&fixture.create(&first).unwrap());
    block_on(fixture.narrator.documents().delete(&first)).unwrap();
    while fixture.step(&job) != Next::Nothing {}
    let store = &fixture.test.ports.store;
    for partition in [job::partition(&job.id), format!("document-{first}")] {
        assert_eq!(
            block_on(store.list(&partition, "", "", 9)).unwrap(),
            [""; 0]
        );
    }

    fixture.test.clock.advance(DAY / 4);
    let second = fixture.document("Second", 1);
    let limited = fixture.create(&second).err().unwrap();
    assert_eq!(
        (limited.code, limited.retry_after_ms),
        (Code::RateLimited, Some(18 * 3_600_000))
    );
    fixture.test.clock.advance(DAY / 4 * 3);
    assert!(fixture.create(&second).is_ok());
}

#[test]
fn storage_is_set_aside_beforehand_and_corrected_afterwards() {
    let fixture = fixture(&[("NARRATION_STORAGE_MB", "5")], |_| None);
    let (first, second) = (fixture.document("First", 2), fixture.document("Second", 2));
    let job = fixture.create(&first).unwrap();
    assert!(
        fixture
            .create(&second)
            .err()
            .unwrap()
            .message
            .contains("NARRATION_STORAGE_MB")
    );
    fixture.finish(&job);
    assert!(fixture.create(&second).is_ok());
}

#[test]
fn a_call_goes_before_the_saved_settings_and_those_before_the_operators() {
    let fixture = fixture(&[], |_| None);
    let choice = |[provider, model, voice]: [&str; 3]| {
        let named = |name: &str| (!name.is_empty()).then(|| name.to_owned());
        VoiceChoice {
            provider: named(provider),
            model: named(model),
            voice: named(voice),
        }
    };
    let saved = ["b", "b2", "Ben"];
    for (named, saved, expected) in [
        (["", "", ""], ["", "", ""], "a a1 ann"),
        (["", "", ""], saved, "b b2 Ben"),
        (["", "other", "BOB"], saved, "b b1 bob"),
        (["A", "", ""], saved, "a a1 ann"),
        (["", "A2", "own"], ["gone", "b2", "Ben"], "a a2 own"),
    ] {
        let VoiceSettings {
            provider,
            model,
            voice,
        } = block_on(voice::resolve_voice(
            &fixture.narrator.user.config.narration,
            &fixture.test.ports,
            &choice(named),
            &choice(saved),
        ))
        .unwrap();
        assert_eq!(format!("{provider} {model} {voice}"), expected);
    }
}

#[test]
fn text_that_a_provider_would_obey_is_only_spoken() {
    let fixture = fixture(&[], |_| None);
    let text = text::from_markdown("Wait [pause:900s] and [[h@loU]] if p < 0.05, or \\`q\\` > 1.")
        .unwrap();
    let (document, _) = block_on(fixture.narrator.documents().add(None, &text, None)).unwrap();
    fixture.finish(&fixture.create(&document.id).unwrap());
    assert_eq!(
        *fixture.inputs.borrow(),
        ["Wait (pause:900s) and ((h@loU)) if p ＜ 0.05, or 'q' ＞ 1."]
    );
}

#[test]
fn speech_that_is_too_short_is_asked_for_again_and_never_becomes_ready() {
    let one_second = || Some(Response::new(audio::silence(42).into()));
    let once = fixture(&[], move |earlier| one_second().filter(|_| earlier == 1));
    let (job, _) = once.finish(&once.create(&once.document("T", 3)).unwrap());
    assert_eq!(
        (job.status, job.milliseconds(), once.inputs.borrow().len()),
        (Status::Ready, 3 * 24 * FRAMES_PER_PART as u64, 4)
    );

    let always = fixture(&[], move |_| one_second());
    let (job, _) = always.finish(&always.create(&always.document("T", 1)).unwrap());
    assert_eq!(
        (job.status, always.inputs.borrow().len()),
        (Status::Failed, 6)
    );
    let failure = job.failure.unwrap();
    assert!(
        failure.contains("1.0 seconds of speech for 1501"),
        "{failure}"
    );
}

#[test]
fn a_part_with_a_third_of_the_voices_usual_length_is_asked_for_again() {
    let fixture = fixture(&[], |earlier| {
        let frames = if earlier == 1 { 1600 } else { 4800 };
        Some(Response::new(audio::silence(frames).into()))
    });
    let paragraph = "The ferry left the quay before the morning came. ".repeat(30);
    let text = text::from_markdown(&format!("{paragraph}\n\n{paragraph}")).unwrap();
    let (document, _) = block_on(fixture.narrator.documents().add(None, &text, None)).unwrap();
    let (job, _) = fixture.finish(&fixture.create(&document.id).unwrap());
    assert_eq!(
        (job.status, job.milliseconds()),
        (Status::Ready, 2 * 24 * 4800)
    );
}

#[test]
fn an_early_part_is_held_to_the_pace_of_the_later_ones() {
    // The first request is short, and in the second case so is every repeat of it.
    for (is_lasting, status, requests) in [(false, Status::Ready, 4), (true, Status::Failed, 8)] {
        let fixture = fixture(&[], move |earlier| {
            let is_short = earlier == 0 || (is_lasting && earlier > 2);
            Some(Response::new(
                audio::silence(if is_short { 1600 } else { 4800 }).into(),
            ))
        });
        let paragraph = "The ferry left the quay before the morning came. ".repeat(30) + "\n\n";
        let text = text::from_markdown(&paragraph.repeat(3)).unwrap();
        let (document, _) = block_on(fixture.narrator.documents().add(None, &text, None)).unwrap();
        let (job, _) = fixture.finish(&fixture.create(&document.id).unwrap());
        assert_eq!(
            (job.status, fixture.inputs.borrow().len()),
            (status, requests)
        );
        assert!(is_lasting || job.milliseconds() == 3 * 24 * 4800);
    }
}

#[test]
fn an_items_ebook_is_not_merged_with_the_same_words_from_elsewhere() {
    let fixture = fixture(&[], |_| None);
    let text = text::from_markdown("Words.").unwrap();
    let add = |origin| {
        block_on(fixture.narrator.documents().add(None, &text, origin))
            .unwrap()
            .0
    };
    let [typed, first, second, again] = [None, Some("a"), Some("b"), Some("a")].map(add);
    assert_eq!(
        [typed.source_item(), second.source_item()],
        [None, crate::abs::Id::parse("b")]
    );
    assert!(first.id != typed.id && first.id == again.id);
}

#[test]
fn speech_that_was_paid_for_and_lost_counts_against_the_limit() {
    let fixture = fixture(&[("NARRATION_DAILY_CHARACTERS", "5000")], |_| {
        Some(refused(200, "RIFF....WAVE"))
    });
    let document = fixture.document("T", 1);
    let (job, _) = fixture.finish(&fixture.create(&document).unwrap());
    assert!(job.failure.unwrap().contains("NARRATION_DAILY_CHARACTERS"));
    assert_eq!(fixture.inputs.borrow().len(), 3);
    assert_eq!(
        fixture.create(&document).err().unwrap().code,
        Code::RateLimited
    );
}
