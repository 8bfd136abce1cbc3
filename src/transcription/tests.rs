//! Transcribes generated files, with Audiobookshelf and the provider played by one function.

#[path = "../../host-tests/src/timed_audio.rs"]
#[expect(unreachable_pub, reason = "it is public in its own crate")]
mod timed_audio;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use futures_executor::block_on;
use http::{Request, Response};
use serde_json::json;

use self::timed_audio::{Layout, frame_times};
use super::*;
use crate::abs::records::Item;
use crate::abs::{Client, Id, lenient};
use crate::auth::ApiKey;
use crate::config::Secret;
use crate::config::tests::read;
use crate::error::{Code, Result};
use crate::ports::Body;
use crate::testing::{TestClock, TestPorts};

const KEY: &str = "the-providers-key";
const ALL: f64 = f64::INFINITY;

#[derive(Default)]
struct Servers {
    files: RefCell<Vec<Vec<u8>>>,
    bytes_read: Cell<usize>,
    ignores_range: Cell<bool>,
    /// The times of the first and the last frame of each clip that the provider has received.
    clips: RefCell<Vec<Range<f64>>>,
    refusal: RefCell<Option<(u16, String)>>,
    /// Each clip advances this clock by 30 seconds.
    slow_clock: RefCell<Option<Rc<TestClock>>>,
}

impl Servers {
    fn answer(&self, request: &Request<Body>) -> Response<Body> {
        let reply = |status: u16, body: Vec<u8>| {
            let mut response = Response::new(Body::from(body));
            *response.status_mut() = status.try_into().unwrap();
            response
        };
        let Some(number) = request.uri().path().strip_prefix("/api/items/book/file/") else {
            if let Some((status, body)) = self.refusal.take() {
                return reply(status, body.into());
            }
            let Body::Full(form) = request.body() else {
                unreachable!()
            };
            let times = frame_times(form);
            let clip = times.first().zip(times.last());
            self.clips
                .borrow_mut()
                .extend(clip.map(|(first, last)| *first..*last));
            if let Some(clock) = &*self.slow_clock.borrow() {
                clock.advance(Duration::from_secs(30));
            }
            return reply(200, timed_audio::transcript(form).to_string().into());
        };
        let file = &self.files.borrow()[number.parse::<usize>().unwrap()];
        if self.ignores_range.get() {
            return reply(200, file.clone());
        }
        let range = request.headers()["range"].to_str().unwrap();
        let (first, last) = range["bytes=".len()..].split_once('-').unwrap();
        let first: usize = first.parse().unwrap();
        let last = last.parse::<usize>().unwrap().min(file.len() - 1);
        self.bytes_read.update(|bytes| bytes + last + 1 - first);
        let mut response = reply(206, file[first..=last].into());
        let range = format!("bytes {first}-{last}/{}", file.len());
        response
            .headers_mut()
            .insert("content-range", range.parse().unwrap());
        response
    }
}

struct Book {
    servers: Rc<Servers>,
    test: TestPorts,
    recording: Recording,
    daily_minutes: &'static str,
    user: &'static str,
}

impl Book {
    /// Makes a book of one file for each layout.
    fn of(layouts: &[Layout], seconds_each: u32) -> Self {
        let starts = (0..).map(|number| number * seconds_each);
        let files = layouts
            .iter()
            .zip(starts)
            .map(|(layout, start)| (layout.format(), layout.file(start..start + seconds_each)));
        Self::of_files(files.collect(), seconds_each)
    }

    fn of_files(files: Vec<((&str, &str), Vec<u8>)>, seconds_each: u32) -> Self {
        let tracks = files.iter().zip(0..).map(|(((extension, codec), _), number)| {
            let metadata = json!({"filename": format!("{number}.{extension}")});
            json!({"ino": format!("{number}"), "codec": codec, "duration": seconds_each, "metadata": metadata})
        });
        let item = json!({"id": "book", "media": {"tracks": Vec::from_iter(tracks)}});
        let item: Item = lenient::parse(&item.to_string()).unwrap();
        let servers = Rc::<Servers>::default();
        servers
            .files
            .replace(files.into_iter().map(|(_, bytes)| bytes).collect());
        let shared = servers.clone();
        Self {
            servers,
            test: TestPorts::new(move |request| Ok(shared.answer(&request))),
            recording: Recording::of_book(&item).unwrap(),
            daily_minutes: "1000",
            user: "ann",
        }
    }

    fn transcribe(&self, stretch: Range<f64>, limit: f64) -> Result<Transcript> {
        let config = read(&[
            ("AUDIOBOOKSHELF_URL", "https://abs.example"),
            ("TRANSCRIPTION_URL", "https://provider.example"),
            ("TRANSCRIPTION_MODEL", "whisper-1"),
            ("TRANSCRIPTION_API_KEY", KEY),
            ("TRANSCRIPTION_DAILY_MINUTES", self.daily_minutes),
        ]);
        let (config, ports) = (config.unwrap(), &self.test.ports);
        let key = Rc::new(ApiKey(Secret::new("key")));
        let transcriber = Transcriber {
            abs: &Client::new(ports.clone(), config.upstream.unwrap(), key),
            ports,
            settings: &config.transcription.unwrap(),
            user: &Id::parse(self.user).unwrap(),
            report_progress: &|_, _, _| (),
        };
        block_on(transcriber.transcribe(&self.recording, stretch, limit))
    }

    fn up_to(&self, start: f64, place: f64) -> String {
        self.transcribe(start..place, place).unwrap().text()
    }

    fn seconds_sent(&self) -> f64 {
        let clips = self.servers.clips.take();
        clips.iter().map(|clip| clip.end - clip.start).sum()
    }
}

fn words(seconds: Range<u32>) -> String {
    Vec::from_iter(seconds.map(|second| format!("w{second}"))).join(" ")
}

#[test]
fn a_clip_is_the_frames_inside_its_stretch_in_every_layout() {
    let mut random = fastrand::Rng::with_seed(1);
    for layout in Layout::ALL {
        let book = Book::of(&[layout], 1200);
        let mut starts = Vec::from_iter((0..20).map(|number| f64::from(number) * 60.0));
        random.shuffle(&mut starts);
        for start in starts {
            let start = start + random.f64() * 40.0;
            let end = start + 1.0 + random.f64() * 15.0;
            book.up_to(start, end);
            let [clip] = &book.servers.clips.take()[..] else {
                panic!("{layout:?} at {start}")
            };
            let (late, early) = (clip.start - start, end - clip.end);
            assert!(
                (-0.001..0.05).contains(&late),
                "{layout:?} starts {late} late"
            );
            assert!(
                (0.023..0.1).contains(&early),
                "{layout:?} ends {early} early"
            );
        }
    }
}

#[test]
fn a_book_of_many_files_reads_from_end_to_end_with_each_word_once() {
    let book = Book::of(&Layout::ALL, 100);
    let transcript = book.transcribe(-5.0..600.0, ALL).unwrap();
    // An MP3's last frame starts before its file's end, and so adds no word.
    assert_eq!(transcript.text(), words(0..500));
    for (time, word) in transcript.words() {
        assert!(
            (time - word[1..].parse::<f64>().unwrap()).abs() < 0.6,
            "{word} at {time}"
        );
    }
}

#[test]
fn five_minutes_cost_little_more_than_their_own_bytes() {
    for layout in [
        Layout::ConstantMp3,
        Layout::M4bIndexFirst,
        Layout::M4bIndexLast,
    ] {
        let book = Book::of(&[layout], 3600);
        assert_eq!(book.up_to(1800.0, 2100.0), words(1800..2100));
        let own = book.servers.files.borrow()[0].len() / 12;
        assert!(book.servers.bytes_read.get() < own * 5 / 4, "{layout:?}");
    }
}

#[test]
fn a_variable_rate_is_counted_from_the_nearer_end_and_only_once() {
    let book = Book::of(&[Layout::VariableMp3], 3600);
    let length = book.servers.files.borrow()[0].len();
    assert_eq!(book.up_to(3000.0, 3010.0), words(3000..3010));
    assert!(book.servers.bytes_read.take() < length / 3);
    assert_eq!(book.up_to(3300.0, 3310.0), words(3300..3310));
    assert!(book.servers.bytes_read.take() < length / 40);
}

#[test]
fn counting_that_outlasts_a_calls_requests_continues_in_the_next() {
    let mut book = Book::of(&[Layout::VariableMp3], 3600);
    book.test.ports.limits.requests_per_call = Some(16);
    book.daily_minutes = "1";
    let mut outcomes = (0..10).map(|_| book.transcribe(2000.0..2060.0, 2060.0));
    assert_eq!(
        outcomes.next().unwrap().unwrap_err().code,
        Code::IndexIncomplete
    );
    assert_eq!(
        outcomes.find_map(Result::ok).unwrap().text(),
        words(2000..2060)
    );
}

#[test]
fn only_gaps_are_paid_for_and_a_word_at_a_seam_is_heard_whole() {
    let mut book = Book::of(&[Layout::M4bIndexFirst], 4000);
    assert_eq!(
        book.up_to(3550.5, 3650.5),
        format!("cut {}", words(3551..3651))
    );
    book.servers.clips.take();
    book.user = "bo";
    assert_eq!(book.up_to(3500.0, 3700.0), words(3500..3700));
    assert!((100.0..110.0).contains(&book.seconds_sent()));
    book.servers.bytes_read.take();
    assert_eq!(book.up_to(3500.0, 3700.0), words(3500..3700));
    assert_eq!(
        (book.seconds_sent(), book.servers.bytes_read.get()),
        (0.0, 0)
    );

    book.up_to(10.0, 20.0);
    let all = block_on(stored(&book.test.ports, &book.recording, ALL)).unwrap();
    assert_eq!(
        all.text(),
        format!("{} {}", words(10..20), words(3500..3700))
    );
    assert_eq!(all.covered, [10.0..20.0, 3500.0..3700.0]);
}

#[test]
fn nothing_after_the_limit_is_sent_or_returned_whatever_is_stored() {
    let mut random = fastrand::Rng::with_seed(2);
    let book = Book::of(&Layout::ALL, 400);
    for _ in 0..200 {
        let limit = random.f64() * 2000.0;
        let start = limit - random.f64() * 40.0;
        let asked = book.transcribe(start..start + 60.0, limit).unwrap();
        assert!(
            book.servers
                .clips
                .take()
                .iter()
                .all(|clip| clip.end < limit)
        );
        let all = block_on(stored(&book.test.ports, &book.recording, limit)).unwrap();
        for transcript in [asked, all] {
            let seconds = transcript
                .words()
                .filter_map(|(_, word)| word[1..].parse().ok());
            assert!(seconds.fold(0.0, f64::max) <= limit);
            assert!(transcript.covered.iter().all(|span| span.end <= limit));
        }
    }
}

#[test]
fn each_user_has_an_allowance_for_24_hours() {
    let mut book = Book::of(&[Layout::ConstantMp3], 1000);
    book.daily_minutes = "5";
    assert_eq!(
        book.transcribe(0.0..301.0, ALL).unwrap_err().code,
        Code::TooLarge
    );
    book.up_to(0.0, 300.0);
    book.test.clock.advance(Duration::from_secs(3600));
    let refusal = book.transcribe(300.0..360.0, ALL).unwrap_err();
    assert_eq!(
        (refusal.code, refusal.retry_after_ms),
        (Code::RateLimited, Some(23 * 3_600_000))
    );
    assert!(refusal.message.contains("TRANSCRIPTION_DAILY_MINUTES"));
    assert_eq!(book.up_to(0.0, 300.0), words(0..300));
    book.user = "bo";
    book.up_to(500.0, 560.0);
    book.user = "ann";
    book.test.clock.advance(Duration::from_secs(23 * 3600));
    book.up_to(300.0, 360.0);
}

#[test]
fn a_stretch_over_ten_minutes_is_refused() {
    let book = Book::of(&[Layout::ConstantMp3], 700);
    assert_eq!(
        book.transcribe(0.0..601.0, ALL).unwrap_err().code,
        Code::TooLarge
    );
    assert_eq!(book.up_to(0.0, 600.0), words(0..600));
}

#[test]
fn a_slow_provider_ends_the_call_and_the_next_continues() {
    let book = Book::of(&[Layout::M4bIndexLast], 400);
    book.servers
        .slow_clock
        .replace(Some(book.test.clock.clone()));
    assert_eq!(
        book.transcribe(0.0..300.0, ALL).unwrap_err().code,
        Code::Timeout
    );
    assert_eq!(book.up_to(0.0, 300.0), words(0..300));
    assert!(book.seconds_sent() < 305.0);
}

#[test]
fn a_refusal_names_its_remedy_without_the_key_and_costs_no_minutes() {
    let mut book = Book::of(&[Layout::ConstantMp3], 100);
    book.daily_minutes = "1";
    let quoting_key = json!({"error": {"message": format!("Bad {KEY}")}});
    for (status, body, code, remedy) in [
        (
            401,
            quoting_key.clone(),
            Code::NotConfigured,
            "TRANSCRIPTION_API_KEY",
        ),
        (400, quoting_key, Code::NotConfigured, "Bad [redacted]"),
        (
            404,
            json!({"detail": "No model"}),
            Code::NotConfigured,
            "TRANSCRIPTION_MODEL",
        ),
        (
            429,
            json!({"error": {"code": "insufficient_quota"}}),
            Code::NotConfigured,
            "credit",
        ),
        (429, json!({}), Code::RateLimited, "429"),
        (
            500,
            json!({"error": "FFmpeg failed"}),
            Code::UpstreamError,
            "FFmpeg failed",
        ),
        (
            200,
            json!({"text": "No times."}),
            Code::UnexpectedResponse,
            "verbose_json",
        ),
    ] {
        book.servers
            .refusal
            .replace(Some((status, body.to_string())));
        let error = book.transcribe(0.0..60.0, ALL).unwrap_err();
        assert_eq!(error.code, code, "{error}");
        assert!(
            error.message.contains(remedy) && !error.message.contains(KEY),
            "{error}"
        );
    }
    // The last reply may have been billed.
    assert_eq!(
        book.transcribe(0.0..60.0, ALL).unwrap_err().code,
        Code::RateLimited
    );
}

#[test]
fn a_file_that_cannot_be_cut_is_refused_with_the_reason() {
    let m4b = Layout::M4bIndexFirst.file(0..60);
    let edited = |old: &[u8], new: &[u8]| {
        let (mut file, at) = (m4b.clone(), memchr::memmem::find(&m4b, old).unwrap());
        file[at..][..new.len()].copy_from_slice(new);
        file
    };
    for (format, file, reason) in [
        (("flac", "flac"), vec![], "FLAC"),
        (("ogg", "opus"), vec![], "OPUS"),
        (
            ("aac", "aac"),
            vec![0xff; 99],
            "AAC without an MP4 container",
        ),
        (("m4b", "aac"), edited(b"mp4a", b"aavd"), "copy-protected"),
        (
            ("m4b", "aac"),
            edited(b"stts", b"stts\0\0\0\0\0\0\0\0"),
            "fragmented",
        ),
        (("m4b", "aac"), m4b[..m4b.len() / 2].into(), "incomplete"),
        (("mp3", "mp3"), vec![0; 999], "damaged"),
    ] {
        let error = Book::of_files(vec![(format, file)], 60).transcribe(0.0..60.0, ALL);
        assert!(
            error.as_ref().unwrap_err().message.contains(reason),
            "{error:?}"
        );
    }
    let misnamed = Book::of_files(vec![(("mp3", "aac"), m4b)], 60);
    assert_eq!(misnamed.up_to(10.0, 20.0), words(10..20));
}

#[test]
fn a_clip_over_20_mb_is_refused_unread() {
    let mut file = Layout::M4bIndexFirst.file(0..60);
    let last_chunk = memchr::memmem::find(&file, b"mdat").unwrap() - 8;
    file[last_chunk..][..4].copy_from_slice(&20_900_000_u32.to_be_bytes());
    file.resize(21_000_000, 0);
    let book = Book::of_files(vec![(("m4b", "aac"), file)], 60);
    assert_eq!(
        book.transcribe(0.0..60.0, ALL).unwrap_err().code,
        Code::TooLarge
    );
    assert!(book.servers.bytes_read.get() < 100_000);
}

#[test]
fn no_damage_to_a_file_makes_the_cutting_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    for layout in Layout::ALL {
        let whole = layout.file(0..2);
        // The damage goes where the structure is: after an MP3's tag, or in an M4B's index.
        let structure = [&b"moov"[..], b"\xff\xf3"].map(|mark| memchr::memmem::find(&whole, mark));
        let start = structure.into_iter().flatten().next().unwrap();
        for _ in 0..200 {
            let mut file = whole.clone();
            for _ in 0..3 {
                let at = random.usize(start..(start + 900).min(whole.len() - 4));
                let byte = random.choice([0, 1, 0x7f, 0xff]).unwrap();
                file[at..][..random.usize(1..=4)].fill(byte);
            }
            let book = Book::of_files(vec![(layout.format(), file)], 100);
            let start = random.choice([0.0, 1.0, 90.0]).unwrap();
            if let Ok(transcript) = book.transcribe(start..100.0, 99.0) {
                assert!(transcript.words().all(|(time, _)| time <= 99.0));
            }
        }
    }
}

#[test]
fn a_proxy_that_ignores_ranges_is_named() {
    let book = Book::of(&[Layout::ConstantMp3], 60);
    book.servers.ignores_range.set(true);
    assert!(
        book.transcribe(0.0..9.0, ALL)
            .unwrap_err()
            .message
            .contains("Range header")
    );
}
