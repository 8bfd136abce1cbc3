//! What one user may keep and order, and how long a provider is borne with.

use super::super::quota::Reservation;
use super::*;

#[test]
fn a_user_keeps_500_documents_and_2000_audiobooks_and_orders_2000_a_day() {
    let fixture = fixture(&[], |_| None);
    let id = fixture.document("T", 1);
    let (limits, clock) = (
        &fixture.narrator.user.config.narration,
        &fixture.test.ports.clock,
    );
    let mut record = block_on(fixture.narrator.user.load()).unwrap();
    let mut another = record.documents[0].clone();
    for count in 2..=501 {
        (another.id, another.fingerprint) = (count.to_string(), count.to_string());
        let refusal = record.add(&another, limits).err().map(|error| error.code);
        assert_eq!(refusal, (count == 501).then_some(Code::TooLarge));
    }

    let plan = |record: &mut UserDocuments, audiobook: usize| {
        let reservation = Reservation {
            document: &id,
            audiobook: &audiobook.to_string(),
            characters: 1,
            bytes: 1,
            is_resuming: false,
            is_confirmed: false,
        };
        let outcome = record.reserve(&reservation, limits, clock.now());
        record.settle(reservation.audiobook, 1, 0);
        outcome.err().map(|error| error.code)
    };
    assert!((0..2000).all(|audiobook| plan(&mut record, audiobook).is_none()));
    assert_eq!(plan(&mut record, 2000), Some(Code::TooLarge));
    record.documents[0].audiobooks.clear();
    assert_eq!(plan(&mut record, 2000), Some(Code::RateLimited));
    fixture.test.clock.advance(DAY);
    assert_eq!(plan(&mut record, 2001), None);
}

#[test]
fn a_sixth_unfinished_job_waits() {
    let fixture = fixture(&[], |_| None);
    let documents = ["1", "2", "3", "4", "5", "6"].map(|title| fixture.document(title, 1));
    let jobs = Vec::from_iter(documents[..5].iter().map(|id| fixture.create(id).unwrap()));
    let refusal = fixture.create(&documents[5]).err().unwrap();
    assert_eq!(
        (refusal.code, refusal.retry_after_ms),
        (Code::RateLimited, Some(60_000))
    );
    fixture.finish(&jobs[0]);
    assert!(fixture.create(&documents[5]).is_ok());
}

#[test]
fn a_provider_may_throttle_30_times_for_an_hour_each_and_answer_32_mb() {
    for (status, wait, bytes, cause, requests) in [
        (429, 3600, 0, "HTTP 429", 30),
        (429, 3601, 0, "asks for a wait", 1),
        (200, 0, (32 << 20) + 1, "too large", 1),
    ] {
        let fixture = fixture(&[], move |_| {
            let reply = Response::builder().status(status);
            let reply = reply.header("retry-after", wait);
            reply.body(vec![0; bytes].into()).ok()
        });
        let (job, _) = fixture.finish(&fixture.create(&fixture.document("T", 1)).unwrap());
        let failure = job.failure.unwrap();
        assert!(failure.contains(cause), "{failure}");
        assert_eq!(fixture.inputs.borrow().len(), requests);
    }
}
