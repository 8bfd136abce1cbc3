use super::*;
use crate::error::Code;

/// `titles` has a bar between titles.
fn contents(titles: &str) -> TableOfContents<'_> {
    TableOfContents::new(titles.split('|'))
}

/// The number of each entry, or a dash.
fn numbers(titles: &str) -> String {
    let contents = contents(titles);
    let number = |at| contents.number(at).map_or("-".into(), |n| n.to_string());
    Vec::from_iter((0..contents.entries.len()).map(number)).join(" ")
}

fn title<'a>(titles: &'a str, typed: &str) -> Result<&'a str, Code> {
    let contents = contents(titles);
    let offset = contents.find(typed).map_err(|error| error.code)?;
    Ok(contents.entries[offset].title)
}

#[test]
fn a_number_beside_the_word_for_chapter_is_read_in_any_notation() {
    for (title, number) in [
        ("Chapter 12", 12),
        ("CHAPTER XLIV. The Chart", 44),
        ("Chapter Twenty-One: Two Towers", 21),
        ("Chapter Twenty - One More Time", 20),
        ("Chapter One Hundred and Thirty Five", 135),
        ("Chapter the Third", 3),
        ("The Third Chapter", 3),
        ("Ch07", 7),
        ("Moby Dick - Chapter 005", 5),
        ("moby_dick_ch_05", 5),
        ("014 - Chapter 9", 9),
        ("14 Chapter Nine", 9),
        ("Kapitel 3", 3),
        ("3. Kapitel: Die 7 Zwerge", 3),
        ("Chapitre IV", 4),
        ("Chapitre premier", 1),
        ("Cap. 2", 2),
        ("Capítulo 8", 8),
        ("Rozdział 6", 6),
        ("Глава 5", 5),
        ("第3章", 3),
        ("第１２章　猫", 12),
        ("第二十一章 一个人", 21),
        ("제3장", 3),
    ] {
        let titles = format!("Credits|{title}");
        assert_eq!(numbers(&titles), format!("- {number}"), "{title}");
    }
}

#[test]
fn the_whole_list_decides_which_numbers_count() {
    for (titles, expected) in [
        ("Intro|1. A|2. B|3. C|Notes", "- 1 2 3 -"),
        ("Intro|One|Two|Three", "- 1 2 3"),
        ("Intro|I The Sea|II The Ship|III Home", "- 1 2 3"),
        ("Intro|I. Sea|II. Ship|I Am Born|III. Home", "- 1 2 - 3"),
        ("Intro|1 Sea|2 Ship|40 Days|3 Home|1984", "- 1 2 - 3 -"),
        ("Credits|Track 01|Track 02|Track 03", "- 1 2 3"),
        ("Preface|Stave One|Stave Two|Stave Three", "- 1 2 3"),
        ("Credits|Part 1|Part 2|Part 3", "- 1 2 3"),
        ("Credits|Kapitel Eins|Kapitel Zwei", "- 1 2"),
        ("Chapitre premier|Chapitre deux|Chapitre trois", "1 2 3"),
        ("001 - Credits|002 - Sea|003 - Ship", "1 2 3"),
        ("001 - Credits|002 - Chapter 1|003 - Chapter 2", "- 1 2"),
        ("01 - Credits|02 - 1. Sea|03 - 2. Ship", "- 1 2"),
        ("Letter 1|Letter 2|Chapter 1|Chapter 2", "- - 1 2"),
        ("Chapter 1|Interlude I-1|Interlude I-2|Chapter 2", "1 - - 2"),
        ("Intro|Chapter 1|2|3", "- 1 2 3"),
        ("Intro|1. Debt|2. Filing Chapter 7|3. After", "- 1 2 3"),
        ("Intro|1.1|1.2|2.1|2.2", "- 1 1 2 2"),
        ("Chapter 12|Chapter 12.5|Chapter 13", "12 - 13"),
        ("Part One|1|2|Part Two|3", "- 1 2 - 3"),
    ] {
        assert_eq!(numbers(titles), expected, "{titles}");
    }
}

#[test]
fn entries_are_counted_where_titles_only_look_numbered() {
    for titles in [
        "Preface|I Am Born|I Observe|I Have a Change|I Fall",
        "Preface|1914|1915|1916: The Somme|1917",
        "Preface|One Fine Day|Two Brothers|Home|Away",
        "Part One|Sea|Ship|Part Two|Home",
        "Sea|Interlude 1|Ship|Interlude 2|Home",
        "Sea|The Last Chapter I Wrote|Mix|Civil War|20,000 Leagues",
        "||||",
    ] {
        assert_eq!(numbers(titles), "1 2 3 4 5", "{titles}");
    }
}

#[test]
fn a_chapter_is_found_by_number_or_by_a_unique_part_of_its_title() {
    let titles =
        "Credits|Prologue|Chapter Six: Low Tide|Interlude 8|Chapter Seven: High Tide|Paris, 1944";
    for typed in [
        "7",
        "07",
        "seven",
        "VII",
        "ch. 7",
        "7th chapter",
        "Kapitel 7",
        "high tide",
        "7: High Tide",
    ] {
        assert_eq!(
            title(titles, typed),
            Ok("Chapter Seven: High Tide"),
            "{typed}"
        );
    }
    assert_eq!(title(titles, "the PROLOGUE"), Ok("Prologue"));
    assert_eq!(title(titles, "1944"), Ok("Paris, 1944"));
    assert_eq!(title(titles, "Interlude 8"), Ok("Interlude 8"));
    assert_eq!(title(titles, "tide"), Err(Code::Ambiguous));
    for typed in ["8", "1", "Chapter 7: Low Tide", "?"] {
        assert_eq!(title(titles, typed), Err(Code::InvalidArgument), "{typed}");
    }
    assert_eq!(title("Track 04|Track 05", "track 5"), Ok("Track 05"));
    assert_eq!(
        title("1. Lesson H|2. Lesson I", "lesson i"),
        Ok("2. Lesson I")
    );
    assert_eq!(
        title(
            "Act I, Scene 1|Act I, Scene 2|Act II, Scene 1|Act II, Scene 2",
            "act 2 scene 1"
        ),
        Ok("Act II, Scene 1")
    );
    assert_eq!(title("Sea|Ship|Two", "two"), Ok("Two"));
    assert_eq!(title("Sea|Ship|Two", "2"), Ok("Ship"));
    assert_eq!(
        title("序|第1章 吾輩は猫|第2章 犬", "猫"),
        Ok("第1章 吾輩は猫")
    );
}

#[test]
fn a_split_chapter_starts_at_its_first_entry() {
    let titles = "Chapter 1|Chapter 2, Part 1|Chapter 2, Part 2|Chapter 3a|Chapter 3b";
    assert_eq!(title(titles, "2"), Ok("Chapter 2, Part 1"));
    assert_eq!(title(titles, "chapter 2 part 2"), Ok("Chapter 2, Part 2"));
    assert_eq!(title(titles, "3"), Ok("Chapter 3a"));
    assert_eq!(title(titles, "3b"), Ok("Chapter 3b"));
}

#[test]
fn numbers_that_restart_need_their_part() {
    for titles in [
        "Credits|Book I, Chapter 1|Book I, Chapter 2|Map|Book II, Chapter 1|Book II, Chapter 2",
        "Part One: Sea|Chapter 1|Chapter 2: Ship|Part Two: Land|Chapter 1|Chapter 2",
        "Sea|1|2|Land|1|2",
        "第一部|第一章|第二章|第二部|第一章|第二章",
        "Intro|Disc 1 Track 1|Disc 1 Track 2|Map|Disc 2 Track 1|Disc 2 Track 2",
    ] {
        let contents = contents(titles);
        let error = contents.find("Chapter 2").unwrap_err();
        let details = error.candidates.iter().flat_map(|c| c.detail.as_deref());
        assert_eq!(error.code, Code::Ambiguous, "{titles}");
        assert_eq!(
            Vec::from_iter(details),
            ["chapter_index 3, in part 1", "chapter_index 6, in part 2"]
        );
        for typed in ["Part Two, Chapter 2", "chapter two of book II", "pt 2 ch 2"] {
            assert_eq!(contents.find(typed), Ok(5), "{typed} in {titles}");
        }
        assert_eq!(contents.resolve(Some("2"), Some(6)), Ok(Some(5)));
    }
    let titles = "Part One: Sea|Chapter 1|Part Two: Land|Chapter 2";
    assert_eq!(title(titles, "part 2"), Ok("Part Two: Land"));
}

#[test]
fn an_index_must_be_in_the_list_and_agree_with_the_chapter() {
    let contents = contents("Credits|Chapter 1|Chapter 2");
    assert_eq!(contents.resolve(None, Some(1)), Ok(Some(0)));
    for (chapter, index) in [(None, 0), (None, 4), (Some("2"), 2)] {
        assert!(contents.resolve(chapter, Some(index)).is_err());
    }
}

#[test]
fn every_number_that_is_given_out_finds_its_entry() {
    let pieces = [
        "Chapter",
        "Part",
        "I",
        "ii",
        "1",
        "2",
        "3",
        "1.5",
        "twenty",
        "hundred",
        "and",
        "第",
        "章",
        "千",
        "4294967295",
        "-",
        ":",
        "Sea",
        "the",
        "\u{301}",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let mut title = || {
            let words = (0..random.usize(..4)).map(|_| pieces[random.usize(..pieces.len())]);
            Vec::from_iter(words).join(" ")
        };
        let titles = [(); 6].map(|()| title()).join("|");
        let contents = contents(&titles);
        for offset in 0..6 {
            if let Some(number) = contents.number(offset) {
                let found = contents.matches(&number.to_string());
                assert!(found.contains(&offset), "{number} in {titles}");
            }
        }
    }
}

#[test]
fn a_number_after_a_name_is_read_in_any_notation() {
    let titles = "Prologue|Tyrion I|Interlude I-1: Sea|Interlude I-2: Ship|Tyrion II";
    assert_eq!(title(titles, "Tyrion 2"), Ok("Tyrion II"));
    assert_eq!(title(titles, "tyrion one"), Ok("Tyrion I"));
    assert_eq!(title(titles, "interlude 1"), Ok("Interlude I-1: Sea"));
    assert_eq!(title(titles, "interlude 2"), Ok("Interlude I-2: Ship"));
    let titles = format!("{titles}|Interlude II-2");
    assert_eq!(title(&titles, "interlude 2"), Err(Code::Ambiguous));
}

#[test]
fn counting_entries_is_said_with_the_chapter_that_may_be_meant() {
    let counted = contents("Opening Credits|Prologue|Part I|The End|Bran I|End Credits");
    let note = counted.counting_note("1").unwrap();
    assert!(note.contains("entries were counted"), "{note}");
    assert!(
        note.contains("\"The End\"") && note.ends_with("chapter_index=4."),
        "{note}"
    );
    assert!(
        counted
            .counting_note("3")
            .unwrap()
            .ends_with("there is no chapter 3.")
    );
    assert!(
        contents("Sea|Ship")
            .counting_note("2")
            .unwrap()
            .ends_with("entry 2.")
    );
    assert_eq!(counted.counting_note("Bran 1"), None);
    assert_eq!(contents("Credits|Chapter 1").counting_note("1"), None);
    assert!(
        counted
            .find("9")
            .unwrap_err()
            .message
            .contains("without chapter numbers")
    );
}

#[test]
fn number_words_of_other_languages_are_read_or_counted() {
    for (titles, expected) in [
        (
            "Ansage|Erstes Kapitel|Fünftes Kapitel: Der Prügler|Siebentes Kapitel",
            "- 1 5 7",
        ),
        (
            "Ansage|Zwölftes Kapitel|Dreizehntes Kapitel|Nachwort",
            "- 12 13 -",
        ),
        (
            "Titre|Chapitre dix|Chapitre seize|Chapitre dix-sept",
            "- 10 11 12",
        ),
        ("Prólogo|Capítulo décimo|Capítulo décimo primero", "- 10 11"),
        ("Вступление|Глава вторая|Глава третья", "- 2 3"),
        (
            "Alku|Ensimmäinen luku|Toinen luku|Osa|Ensimmäinen luku",
            "- 1 2 - 1",
        ),
        ("Chapter One|Chapter Two|Chapter Notes", "1 2 -"),
    ] {
        assert_eq!(numbers(titles), expected, "{titles}");
    }
    let titles = "Erster Teil|Erstes Kapitel|Zweiter Teil|Erstes Kapitel";
    assert_eq!(contents(titles).find("Part 2, Chapter 1"), Ok(3));
}

#[test]
fn an_epilogue_with_chapters_is_named_and_is_in_no_part() {
    for titles in [
        "Part Six|Chapter I|Chapter II|Epilogue|Chapter I|Chapter II",
        "Part Six|Chapter I|Chapter II|Second Epilogue|Chapter I|Chapter II",
        "Part Six|Chapter I|Chapter II|Map|Epilogue, Chapter I|Epilogue, Chapter II",
    ] {
        let contents = contents(titles);
        assert_eq!(contents.find("Epilogue, Chapter 2"), Ok(5), "{titles}");
        assert_eq!(contents.find("Part 6, Chapter 2"), Ok(2), "{titles}");
        assert_eq!(contents.part(5), None, "{titles}");
    }
    let titles = "1|2|First Epilogue|1|2|Second Epilogue|1|2";
    assert_eq!(contents(titles).find("second epilogue, chapter 1"), Ok(6));
    assert_eq!(contents("Sea|1|2|Land|1|2").find("Land, chapter 2"), Ok(5));
}

#[test]
fn a_number_that_is_not_plainly_a_chapters_is_ambiguous_or_noted() {
    for titles in [
        "Prologue|Day One - Evening|Day Two - Morning|Day Two - Evening|Day Three - Morning",
        "Prologue|First Day: Prime|Second Day: Matins|Second Day: Prime|Third Day: Prime",
    ] {
        assert_eq!(title(titles, "chapter 2"), Err(Code::Ambiguous), "{titles}");
        assert_eq!(contents(titles).find("day 2"), Ok(2), "{titles}");
        assert!(contents(titles).counting_note("3").is_some(), "{titles}");
    }
    for titles in [
        "Track 01|Track 02",
        "001 - Opening Credits|002 - Sea",
        "Chapter 1|Chapter 2",
    ] {
        let note = contents(titles).counting_note("2").unwrap();
        assert!(note.contains("was taken for chapter 2"), "{note}");
    }
    assert_eq!(contents("Track 01|Track 02").counting_note("track 2"), None);
    assert_eq!(contents("Intro|1. Sea|2. Ship").counting_note("2"), None);
}
