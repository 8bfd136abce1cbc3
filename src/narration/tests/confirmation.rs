//! Which jobs the user is asked about. A part has 1,501 characters, so 66 need no confirmation.

use super::*;

impl Studio {
    fn order(&self, document: &str) -> Order {
        block_on(self.narrator.order(document, None, &Choice::default())).unwrap()
    }

    fn place(&self, order: Order) -> Result<Job> {
        block_on(self.narrator.place(order, &CredentialRef::Operator, None))
    }
}

#[test]
fn small_jobs_add_up_for_24_hours_and_confirmed_ones_do_not() {
    let studio = studio(&[], |_| None);
    let asks = |title, parts| {
        let order = studio.order(&studio.document(title, parts));
        let asks = order.needs_confirmation;
        studio.place(order).unwrap();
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
    studio.test.clock.advance(DAY);
    assert!(!asks("D", 66));
}

#[test]
fn two_orders_at_once_cannot_both_go_unconfirmed() {
    let studio = studio(&[], |_| None);
    let documents = ["A", "B"].map(|title| studio.document(title, 40));
    let [first, second] = documents.each_ref().map(|id| studio.order(id));
    assert!(!first.needs_confirmation && !second.needs_confirmation);
    studio.place(first).unwrap();
    assert_eq!(studio.place(second).err().unwrap().code, Code::Conflict);
    assert!(studio.order(&documents[1]).needs_confirmation);
}

#[test]
fn a_resumed_job_counts_unless_it_was_confirmed() {
    let studio = studio(&[], |_| Some(refused(402, "")));
    let [failed, running, confirmed] = ["A", "B", "C"].map(|title| studio.document(title, 40));
    studio.finish(&studio.create(&failed).unwrap());
    assert!(!studio.order(&running).needs_confirmation);
    studio.create(&running).unwrap();
    studio.finish(&studio.create(&confirmed).unwrap());
    assert_eq!(
        [failed, confirmed].map(|id| studio.order(&id).needs_confirmation),
        [true, false]
    );
}
