//! What goes into an audiobook: its chapters, options, pauses and tags. Also deleting one.

use std::io::Cursor;

use futures_util::TryStreamExt;
use id3::{Tag, TagLike};

use super::*;

const NOVEL: &str = "# Prologue\n\nBefore.\n\n# Chapter 1\n\nOne.\n\n# Chapter 2\n\nTwo.\n\n* * *\n\n\
    Later.\n\n# Chapter 3\n\nThree, Siobhan.\n\n# Chapter 4\n\nFour.";
const PART_MILLISECONDS: u64 = 24 * FRAMES_PER_PART as u64;

impl Fixture {
    fn add(&self, text: &text::Text) -> String {
        let documents = self.narrator.documents();
        block_on(documents.add(Some("Tides"), text, None))
            .unwrap()
            .0
            .id
    }

    fn novel(&self) -> String {
        self.add(&text::from_markdown(NOVEL).unwrap())
    }

    fn read(&self, file: &AudioFile) -> Vec<u8> {
        let chunks = file.read(&self.test.ports.store, 0..file.length());
        block_on(chunks.map_ok(Vec::from).try_concat()).unwrap()
    }

    fn book(&self, job: &Job) -> FinishedAudiobook {
        block_on(self.narrator.audiobooks().finished(&job.id))
            .unwrap()
            .1
    }

    fn usage(&self) -> Usage {
        block_on(self.narrator.user.usage()).unwrap()
    }
}

fn of_chapters<'a>(document: &'a str, typed: &'a str) -> AudiobookRequest<'a> {
    AudiobookRequest {
        chapters: ChapterChoice::Named(typed),
        ..whole(document)
    }
}

#[test]
fn chosen_chapters_make_one_book_with_pauses_between_scenes_and_chapters() {
    let fixture = fixture(&[], |_| None);
    let document = fixture.novel();
    let (job, _) = fixture.finish(&fixture.order(&of_chapters(&document, "2, 4")).unwrap());
    assert_eq!(
        *fixture.inputs.borrow(),
        ["Chapter 2.\nTwo.", "Later.", "Chapter 4.\nFour."]
    );
    let book = fixture.book(&job);
    assert_eq!(
        (&*book.title, job.percent()),
        ("Tides (chapters 2, 4)", 100)
    );
    // The pauses are 1.5 and 2.5 seconds in whole frames, and none follows the last chapter.
    let second = 2 * PART_MILLISECONDS + 1488 + 2496;
    assert_eq!(
        Track::spans(&book.tracks),
        [0..second, second..second + PART_MILLISECONDS]
    );
    let (clip, _) = frames_of(&fixture.read(&book.file(&job))).unwrap();
    assert_eq!(
        (clip.speech_milliseconds(), clip.bit_rate),
        (job.milliseconds(), Some(8))
    );
}

#[test]
fn a_request_has_the_id_that_earlier_releases_gave_it_and_each_option_makes_another() {
    let fixture = fixture(&[], |_| None);
    let document = fixture.novel();
    let id = |request| {
        block_on(fixture.narrator.audiobooks().plan(&request))
            .unwrap()
            .job
            .id
    };
    let with = |speed, instructions, say: Option<&str>| {
        let entry = say.map(|say| ("one".into(), say.into()));
        id(AudiobookRequest {
            options: SpeechOptions::new(speed, instructions, entry).unwrap(),
            ..of_chapters(&document, "1")
        })
    };
    let earlier = &digest(&[&document, "1..2", "a", "a1", "ann"])[..32];
    let by_position = AudiobookRequest {
        chapters: ChapterChoice::Position(2),
        ..whole(&document)
    };
    assert_eq!([id(by_position), with(Some(1.0), None, None)], [earlier; 2]);
    // Stored audiobooks have ids of this form too, so a new option must not change it.
    let further = r#"[[],{"speed":1.2,"instructions":"Calm.","pronunciations":{"one":"won"}}]"#;
    let with_all = &digest(&[&document, "1..2", "a", "a1", "ann", further])[..32];
    assert_eq!(with(Some(1.2), Some("Calm."), Some("won")), with_all);
    let ids = std::collections::BTreeSet::from([
        earlier.into(),
        with(Some(1.2), None, None),
        with(None, Some("Calm."), None),
        with(None, None, Some("won")),
        id(of_chapters(&document, "1, 3")),
        id(of_chapters(&document, "1-3")),
    ]);
    assert_eq!(ids.len(), 6);
}

#[test]
fn options_reach_the_provider_and_the_allowance_counts_what_was_sent() {
    let fixture = fixture(&[("SPEECH_B_MODELS", "tts-1-hd")], |_| None);
    let document = fixture.novel();
    let entry = ("siobhan".into(), "Shiv-awn Shiv".into());
    let mut request = AudiobookRequest {
        options: SpeechOptions::new(Some(2.0), Some("Calm."), [entry]).unwrap(),
        ..of_chapters(&document, "3")
    };
    let planned = fixture.order(&request).unwrap();
    fixture.finish(&planned);
    let input = "Chapter 3.\nThree, Shiv-awn Shiv.";
    let expected = json!({
        "model": "a1", "voice": "ann", "input": input, "response_format": "mp3", "speed": 2.0, "instructions": "Calm.",
    });
    assert_eq!(*fixture.bodies.borrow(), [expected]);
    assert_eq!(fixture.usage().characters, input.len() as u64);
    assert_eq!(planned.estimated_milliseconds(), Some(24 * 80 / 2));

    request.voice.provider = Some("b".into());
    let refusal = fixture.order(&request).err().unwrap();
    assert!(refusal.message.contains("does not follow instructions"));
}

#[test]
fn fast_speech_that_was_asked_for_is_not_too_short_and_a_part_cannot_grow_past_4000_bytes() {
    let fixture = fixture(&[], |_| Some(Response::new(audio::silence(1000).into())));
    let document = fixture.document("T", 1);
    let at = |speed| AudiobookRequest {
        options: SpeechOptions::new(Some(speed), None, []).unwrap(),
        ..whole(&document)
    };
    let status = |speed| fixture.finish(&fixture.order(&at(speed)).unwrap()).0.status;
    assert_eq!([1.0, 4.0].map(status), [Status::Failed, Status::Ready]);

    let document = fixture.add(&text::from_markdown(&"a ".repeat(900)).unwrap());
    let saying = |say: &str| AudiobookRequest {
        options: SpeechOptions::new(None, None, [("a".into(), say.into())]).unwrap(),
        ..whole(&document)
    };
    assert_eq!(
        ["aaa", "aaaa"].map(|say| fixture.order(&saying(say)).is_ok()),
        [true, false]
    );
}

#[test]
fn the_mp3_carries_the_sources_metadata_and_a_synthetic_narrator() {
    let fixture = fixture(&[], |_| None);
    let mut text = text::from_markdown("Words.").unwrap();
    let picture = [&b"\x89PNG"[..], &[7; 500]].concat();
    text.metadata = text::Metadata {
        title: None,
        authors: vec!["Ann Lee".into(), "Bo Ek".into()],
        description: Some("A tale.".into()),
        series: Some(text::Series {
            name: "Coast".into(),
            sequence: Some("2".into()),
        }),
        year: Some(1884),
        language: Some("en-GB".into()),
        cover: text::Cover::new(picture.clone()),
    };
    let document = fixture.add(&text);
    let (job, _) = fixture.finish(&fixture.create(&document).unwrap());
    let tag = Tag::read_from2(Cursor::new(fixture.read(&fixture.book(&job).file(&job)))).unwrap();
    let frames = ["TPE1", "TCOM", "TYER", "TLAN"].map(|id| tag.text_for_frame_id(id).unwrap());
    assert_eq!(
        frames,
        ["Ann Lee, Bo Ek", "ann (synthetic voice)", "1884", "en-GB"]
    );
    assert!(
        tag.extended_texts()
            .map(|text| &text.value)
            .eq(["Coast", "2"])
    );
    assert_eq!(tag.comments().next().unwrap().text, "A tale.");
    let front = tag.get("APIC").unwrap().content().to_unknown().unwrap();
    assert!(front.data.ends_with(&picture));
    assert_eq!(
        fixture.usage().storage_bytes,
        6 + job.spoken.bytes + 2 * 504
    );

    block_on(fixture.narrator.documents().delete(&document)).unwrap();
    let left = block_on(
        fixture
            .test
            .ports
            .store
            .keys(&format!("document-{document}"), ""),
    );
    assert_eq!(left.unwrap(), []);
}

#[test]
fn finished_chapters_play_before_the_rest_and_a_retry_speaks_only_the_rest() {
    let fixture = fixture(&[], |earlier| (earlier == 2).then(|| refused(402, "")));
    let (document, audiobooks) = (fixture.novel(), fixture.narrator.audiobooks());
    let (job, _) = fixture.finish(
        &fixture
            .order(&of_chapters(&document, "Prologue, 2-3"))
            .unwrap(),
    );
    let playable = |job| {
        let chapters = block_on(audiobooks.chapters(job)).unwrap().into_iter();
        Vec::from_iter(chapters.map(|chapter| (chapter.position, chapter.is_playable)))
    };
    assert_eq!(playable(&job), [(1, true), (3, false), (4, false)]);
    let file = |position| block_on(audiobooks.chapter_file(&job, position));
    let (clip, _) = frames_of(&fixture.read(&file(1).unwrap())).unwrap();
    assert_eq!(clip.speech_milliseconds(), PART_MILLISECONDS + 2496);
    assert_eq!(
        [2, 3].map(|at| file(at).err().unwrap().code),
        [Code::NotFound, Code::Conflict]
    );

    let retried = block_on(audiobooks.retry(&job.id, &CredentialRef::Operator)).unwrap();
    let (ready, _) = fixture.finish(&retried);
    assert_eq!(playable(&ready), [(1, true), (3, true), (4, true)]);
    assert_eq!(fixture.inputs.borrow().len(), 4 + 1);
}

#[test]
fn deleting_an_audiobook_frees_its_share_and_keeps_the_document_and_its_other_audiobooks() {
    let fixture = fixture(&[], |_| None);
    let (document, audiobooks) = (fixture.novel(), fixture.narrator.audiobooks());
    let (kept, _) = fixture.finish(&fixture.order(&of_chapters(&document, "1")).unwrap());
    let before = fixture.usage();
    let queued = fixture.create(&document).unwrap();
    block_on(audiobooks.delete(&queued.id)).unwrap();
    assert_eq!(fixture.usage(), before);
    assert_eq!(
        block_on(audiobooks.get(&queued.id)).err().unwrap().code,
        Code::NotFound
    );
    assert_eq!(
        fixture.create(&document).err().unwrap().code,
        Code::RateLimited
    );

    while fixture.step(&queued) != Next::Nothing {}
    let (again, _) = fixture.finish(&fixture.create(&document).unwrap());
    assert_eq!((&again.id, again.status), (&queued.id, Status::Ready));
    block_on(audiobooks.delete(&again.id)).unwrap();
    while fixture.step(&again) != Next::Nothing {}
    let left = block_on(
        fixture
            .test
            .ports
            .store
            .keys(&job::partition(&again.id), ""),
    );
    assert_eq!(left.unwrap(), []);
    // Speech that was made stays counted.
    let characters = before.characters + again.characters - kept.characters;
    assert_eq!(
        fixture.usage(),
        Usage {
            characters,
            ..before
        }
    );
    assert_eq!(fixture.book(&kept).tracks.len(), 1);
}

#[test]
fn a_title_page_is_not_chapter_1() {
    for front in ["# Tides\n\nBy Jane Doe", "## Prologue\n\nBefore."] {
        let fixture = fixture(&[], |_| None);
        let text = format!("{front}\n\n## The Storm\n\nIt rained.\n\n## The Calm\n\nIt stopped.");
        let document = fixture.add(&text::from_markdown(&text).unwrap());
        fixture.finish(&fixture.order(&of_chapters(&document, "1")).unwrap());
        assert_eq!(*fixture.inputs.borrow(), ["The Storm.\nIt rained."]);
    }
}

#[test]
fn speech_is_paid_for_once_and_outlives_the_audiobook_that_it_came_from() {
    let audio = |fixture: &Fixture, job: &Job| {
        frames_of(&fixture.read(&fixture.book(job).file(job))).unwrap()
    };
    let fresh = fixture(&[], |_| None);
    let fixture = fixture(&[], |_| None);
    let (document, audiobooks) = (fixture.novel(), fixture.narrator.audiobooks());
    let make = |typed| {
        fixture
            .finish(&fixture.order(&of_chapters(&document, typed)).unwrap())
            .0
    };
    let [trial, all, part] = ["2", "all", "1-2"].map(make);
    assert_eq!(
        [
            all.characters_reused(),
            part.characters_reused(),
            fixture.usage().characters
        ],
        [trial.characters, part.characters, all.characters]
    );
    assert_eq!(fixture.inputs.borrow().len(), 6);
    for source in [trial, all] {
        block_on(audiobooks.delete(&source.id)).unwrap();
        while fixture.step(&source) != Next::Nothing {}
    }
    let (spoken, _) = fresh.finish(&fresh.order(&of_chapters(&fresh.novel(), "1-2")).unwrap());
    assert!(audio(&fixture, &part) == audio(&fresh, &spoken));

    let mut other_voice = of_chapters(&document, "1");
    other_voice.voice.voice = Some("amy".into());
    assert_eq!(fixture.order(&other_voice).unwrap().characters_reused(), 0);
}

#[test]
fn speech_that_is_deleted_before_it_is_copied_is_paid_for_only_on_request() {
    let fixture = fixture(&[], |_| None);
    let document = fixture.novel();
    let (source, _) = fixture.finish(&fixture.create(&document).unwrap());
    let order = || fixture.order(&of_chapters(&document, "1")).unwrap();
    let queued = order();
    block_on(fixture.narrator.audiobooks().delete(&source.id)).unwrap();
    while fixture.step(&source) != Next::Nothing {}
    assert_eq!(fixture.finish(&queued).0.status, Status::Failed);
    assert_eq!(fixture.usage().characters, source.characters);
    assert_eq!(fixture.finish(&order()).0.status, Status::Ready);
    assert_eq!(
        (fixture.inputs.borrow().len(), fixture.usage().characters),
        (6 + 1, source.characters + queued.characters)
    );
}

#[test]
fn a_voice_sample_is_paid_for_once_and_within_the_allowance() {
    let fixture = fixture(&[("NARRATION_DAILY_CHARACTERS", "100")], |_| None);
    let sample = |voice: &str| {
        let choice = VoiceChoice {
            voice: Some(voice.into()),
            ..VoiceChoice::default()
        };
        block_on(fixture.narrator.sample(&choice))
            .map(|mp3| mp3.len())
            .map_err(|error| error.code)
    };
    let whole = Ok(FRAMES_PER_PART * 192);
    assert_eq!(
        ["ann", "ANN", "nobody", "amy"].map(sample),
        [
            whole,
            whole,
            Err(Code::InvalidArgument),
            Err(Code::RateLimited)
        ]
    );
    let sent = fixture.inputs.borrow().concat().len() as u64;
    assert_eq!(
        (fixture.inputs.borrow().len(), fixture.usage().characters),
        (1, sent)
    );
}
