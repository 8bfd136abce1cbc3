//! A running job whose user loses access.

use super::*;

fn user(id: &str, is_active: bool) -> (u16, Value) {
    (
        200,
        json!({"id": id, "username": "ann", "isActive": is_active}),
    )
}

#[test]
fn a_job_stops_within_15_seconds_of_its_user_losing_access_and_can_be_resumed() {
    for (answer, cause) in [
        ((401, Value::Null), "may also have been switched off"),
        (user("user", false), "switched off"),
        (user("other", true), "another user"),
    ] {
        let me = Rc::new(OnceCell::<Rc<RefCell<(u16, Value)>>>::new());
        let shared = me.clone();
        let fixture = fixture(&[], move |earlier| {
            if earlier == 4 {
                shared.get().unwrap().replace(answer.clone());
            }
            None
        });
        me.get_or_init(|| fixture.me.clone());
        fixture.delay.set(Duration::from_secs(5));
        let document = fixture.document("T", 20);
        let (job, _) = fixture.finish(&fixture.create(&document).unwrap());
        let (failure, spoken) = (job.failure.unwrap(), fixture.inputs.borrow().len());
        assert!(failure.contains(cause), "{failure}");
        // Three more parts take 15 seconds, and two others can have been cleared already.
        assert!((5..=10).contains(&spoken), "{spoken}");

        fixture.me.replace(user("user", true));
        let (job, _) = fixture.finish(&fixture.create(&document).unwrap());
        assert_eq!(
            (job.status, fixture.inputs.borrow().len()),
            (Status::Ready, 20)
        );
    }
}

#[test]
fn a_job_pays_for_nothing_while_audiobookshelf_is_down_and_then_goes_on() {
    let fixture = fixture(&[], |_| None);
    let job = fixture.create(&fixture.document("T", 5)).unwrap();
    let active = fixture.me.replace((502, Value::Null));
    for _ in 0..15 {
        fixture.step(&job);
        fixture.test.clock.advance(Duration::from_secs(60));
    }
    assert!(fixture.inputs.borrow().is_empty());
    fixture.me.replace(active);
    assert_eq!(fixture.finish(&job).0.status, Status::Ready);
}
