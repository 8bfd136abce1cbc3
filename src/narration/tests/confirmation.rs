//! Which jobs the user is asked about. A part has 1,501 characters, so 66 need no confirmation.

use super::*;
use crate::narration::audiobooks::AudiobookPlan;

impl Fixture {
    fn plan(&self, document: &str) -> AudiobookPlan {
        block_on(self.narrator.audiobooks().plan(&whole(document))).unwrap()
    }

    fn start(&self, plan: AudiobookPlan) -> Result<Job> {
        block_on(
            self.narrator
                .audiobooks()
                .start(plan, &CredentialRef::Operator, None),
        )
    }
}

#[test]
fn small_jobs_add_up_for_24_hours_and_confirmed_ones_do_not() {
    let fixture = fixture(&[], |_| None);
    let asks = |title, parts| {
        let plan = fixture.plan(&fixture.document(title, parts));
        let asks = plan.needs_confirmation;
        fixture.start(plan).unwrap();
        asks
    };
    assert_eq!(
        [
            asks("Large", 67),
            asks("A", 33),
            asks("B", 33),
            asks("C", 1)
        ],
        [true, false, false, true]
    );
    assert!(!asks("A", 33), "a repeated request costs nothing");
    fixture.test.clock.advance(DAY);
    assert!(!asks("D", 66));
}

#[test]
fn two_orders_at_once_cannot_both_go_unconfirmed() {
    let fixture = fixture(&[], |_| None);
    let documents = ["A", "B"].map(|title| fixture.document(title, 40));
    let [first, second] = documents.each_ref().map(|id| fixture.plan(id));
    assert!(!first.needs_confirmation && !second.needs_confirmation);
    fixture.start(first).unwrap();
    assert_eq!(fixture.start(second).err().unwrap().code, Code::Conflict);
    assert!(fixture.plan(&documents[1]).needs_confirmation);
}

#[test]
fn a_resumed_job_counts_unless_it_was_confirmed() {
    let fixture = fixture(&[], |_| Some(refused(402, "")));
    let [failed, running, confirmed] = ["A", "B", "C"].map(|title| fixture.document(title, 40));
    fixture.finish(&fixture.create(&failed).unwrap());
    assert!(!fixture.plan(&running).needs_confirmation);
    fixture.create(&running).unwrap();
    fixture.finish(&fixture.create(&confirmed).unwrap());
    assert_eq!(
        [failed, confirmed].map(|id| fixture.plan(&id).needs_confirmation),
        [true, false]
    );
}
