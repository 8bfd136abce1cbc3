//! PDFs, written as their operators. They have no table of offsets, which the parser rebuilds.

use flate2::write::ZlibEncoder;

use super::*;

/// Lines of this length fill a column.
const FULL: &str = "The ferry left the quay before the morning came";

fn stream(entries: &str, data: &[u8]) -> Vec<u8> {
    let head = format!("<<{entries}/Length {}>>stream\n", data.len());
    [head.as_bytes(), data, b"\nendstream"].concat()
}

fn deflated(data: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

/// Page `n` is object `100 + n`. Of the `more` objects, 3 is the outline, 4 is drawn by `/X Do`,
/// 5 is the font `/G`, and 6 is the document's information.
fn pdf(pages: &[String], more: &[(usize, Vec<u8>)]) -> Vec<u8> {
    let kids = String::from_iter((0..pages.len()).map(|n| format!("{} 0 R ", 100 + n)));
    let resources = "/Resources<</Font<</F<</Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>/G 5 0 R>>/XObject<</X 4 0 R>>>>";
    let mut objects = vec![
        (1, b"<</Type/Catalog/Pages 2 0 R/Outlines 3 0 R/Lang(en)/Names<</Dests<</Names[(two)[101 0 R/XYZ 0 660 0]]>>>>>>".to_vec()),
        (2, format!("<</Type/Pages/MediaBox[0 0 700 800]{resources}/Kids[{kids}]>>").into()),
    ];
    for (n, content) in pages.iter().enumerate() {
        objects.push((
            100 + n,
            format!("<</Type/Page/Contents {} 0 R>>", 10_000 + n).into(),
        ));
        objects.push((10_000 + n, stream("", content.as_bytes())));
    }
    let mut file = b"%PDF-1.7\n".to_vec();
    for (number, object) in objects.iter().chain(more) {
        file.extend(
            [
                format!("{number} 0 obj\n").as_bytes(),
                object,
                b"\nendobj\n",
            ]
            .concat(),
        );
    }
    file.extend(b"trailer\n<</Root 1 0 R/Info 6 0 R>>");
    file
}

fn lines(x: u32, y: u32, size: u32, lines: &[&str]) -> String {
    let shown = String::from_iter(lines.iter().map(|line| format!("({line})Tj T* ")));
    format!("BT /F {size} Tf {} TL {x} {y} Td {shown} ET ", size + 2)
}

fn words(pages: &[String]) -> &'static str {
    chapters(&from_pdf(pdf(pages, &[])).unwrap())[0].1
}

fn refusal(file: Vec<u8>) -> String {
    from_pdf(file).unwrap_err().message
}

#[test]
fn running_heads_page_numbers_and_line_end_hyphens_are_not_spoken() {
    let page = |number: usize, head: &str, body: &[&str]| {
        lines(50, 760, 10, &[head])
            + &lines(50, 700, 10, body)
            + &lines(300, 40, 10, &[&number.to_string()])
    };
    let pages = [
        page(
            7,
            "TIDES",
            &[
                "A well-known boat lay there, and it was a well-",
                "known fact that nobody on it would speak of wea-",
            ],
        ),
        page(
            8,
            "TIDES",
            &[
                "ther.",
                "   Then the second paragraph began, and it went",
                "on.",
            ],
        ),
        page(9, "TIDES", &["The end."]),
    ];
    let expected = "A well-known boat lay there, and it was a well-known fact that nobody on it \
        would speak of weather.\nThen the second paragraph began, and it went on.\nThe end.";
    assert_eq!(words(&pages), expected);
}

#[test]
fn columns_are_read_in_order_however_they_are_drawn() {
    let row = |column: &str, n: u32| format!("{column} {n} {}", &FULL[..36]);
    let draw = |(column, n): (&str, u32)| {
        lines(
            if column == "west" { 50 } else { 350 },
            700 - n * 12,
            10,
            &[&row(column, n)],
        )
    };
    let down = |columns: [&'static str; 2]| {
        columns
            .into_iter()
            .flat_map(|column| (0..5).map(move |n| (column, n)))
    };
    let across = (0..5).flat_map(|n| [("west", n), ("east", n)]);
    let expected =
        Vec::from_iter(down(["west", "east"]).map(|(column, n)| row(column, n))).join(" ");
    for order in [
        Vec::from_iter(down(["west", "east"])),
        down(["east", "west"]).collect(),
        across.collect(),
    ] {
        let page = String::from_iter(order.into_iter().map(draw)) + &lines(50, 750, 20, &["Tides"]);
        assert_eq!(words(&[page]), format!("Tides.\n{expected}"));
    }
}

#[test]
fn the_outline_gives_the_chapters_and_each_paragraph_knows_its_page() {
    let pages = [
        lines(50, 700, 10, &["It left."]),
        lines(50, 700, 10, &["It sank."]) + &lines(50, 640, 10, &["It rose."]),
    ];
    let more = [
        (3, "<</First 7 0 R>>"),
        (6, "<</Title<FEFF00C9>/Author(A. One; B. Two)>>"),
        (7, "<</Title(Ferry\\220s)/Dest[100 0 R/Fit]/Next 8 0 R>>"),
        // The outline runs in a circle.
        (8, "<</Title(Quay)/A<</S/GoTo/D(two)>>/Next 7 0 R>>"),
    ];
    let text = from_pdf(pdf(
        &pages,
        &more.map(|(number, object)| (number, object.into())),
    ))
    .unwrap();
    assert_eq!(
        chapters(&text),
        [("Ferry’s", "It left.\nIt sank."), ("Quay", "It rose.")]
    );
    assert_eq!(text.chapters[0].paragraphs[1].location, Location::Page(2));
    let Metadata {
        title,
        authors,
        language,
        ..
    } = text.metadata;
    assert_eq!(
        (title, authors.join("+"), language),
        (Some("É".into()), "A. One+B. Two".into(), Some("en".into()))
    );
}

#[test]
fn without_an_outline_the_headings_give_the_chapters() {
    let page =
        |title| lines(50, 700, 18, &[title]) + &lines(50, 650, 10, &[&format!("{title}: {FULL}")]);
    let contents = lines(
        50,
        700,
        10,
        &["Contents", "Ferry . . . . 2", "Quay . . . . 3"],
    );
    let text = from_pdf(pdf(&[contents, page("Ferry"), page("Quay")], &[])).unwrap();
    assert_eq!(
        Vec::from_iter(chapters(&text).iter().map(|(title, _)| *title)),
        ["Ferry", "Quay"]
    );
}

#[test]
fn footnotes_stamps_drop_caps_and_accents_are_told_from_the_text() {
    let body = "BT /F 30 Tf 50 676 Td (N)Tj /F 10 Tf 20 24 Td [(obody)-600(saw the caf)(\\264)600(e.)]TJ \
        /F 7 Tf 4 Ts (1)Tj /F 10 Tf 0 Ts ( It shut early that day.)Tj ET ";
    let note = "BT /F 5 Tf 50 100 Td 3 Ts (1)Tj /F 8 Tf 0 Ts (A note.)Tj ET ";
    let stamp = "BT /F 10 Tf 0 1 -1 0 20 300 Tm (DRAFT)Tj ET";
    assert_eq!(
        words(&[[body, note, stamp].concat()]),
        "Nobody saw the café. It shut early that day."
    );
}

#[test]
fn a_paragraph_is_finished_before_the_table_and_the_diagram_that_interrupt_it() {
    let row = |y, left, right| lines(50, y, 10, &[left]) + &lines(200, y, 10, &[right]);
    let labels = lines(50, 600, 7, &["Quay", "Boat"]) + &lines(400, 610, 7, &["Sea", "Boat"]);
    let second = row(700, "Day", "Tide")
        + &lines(50, 660, 10, &["Figure 1: Tides"])
        + &labels
        + &lines(50, 500, 10, &["and nobody on board said a word."]);
    assert_eq!(
        words(&[lines(50, 100, 10, &[FULL]), second]),
        format!("{FULL} and nobody on board said a word.\nDay Tide\nFigure 1: Tides")
    );
}

#[test]
fn a_numbered_heading_is_no_page_number_and_numbers_its_chapter() {
    let page = |n: usize| {
        let (heading, body) = [
            ("1. Quay", "It left."),
            ("2. Sea", "It sank."),
            ("3. Home", "It rose."),
        ][n];
        lines(50, 700, 10, &[heading])
            + &lines(50, 670, 10, &[body])
            + &lines(300, 40, 10, &[&(n + 1).to_string()])
    };
    let outline = [
        (3, "<</First 7 0 R>>"),
        (7, "<</Title(Quay)/Dest[100 0 R/Fit]/Next 8 0 R>>"),
        (8, "<</Title(Sea)/Dest[101 0 R/Fit]>>"),
    ];
    let file = pdf(
        &[0, 1, 2].map(page),
        &outline.map(|(number, object)| (number, object.into())),
    );
    assert_eq!(
        chapters(&from_pdf(file).unwrap()),
        [
            ("1. Quay", "1. Quay.\nIt left."),
            ("2. Sea", "2. Sea.\nIt sank.\n3. Home\nIt rose.")
        ]
    );
}

#[test]
fn a_pdf_without_readable_words_is_refused_with_the_cause() {
    let picture = [(4, stream("/Subtype/Image", b""))];
    assert!(refusal(pdf(&["/X Do".into()], &picture)).contains("is a scan"));
    let stamped = format!("/X Do {}", lines(50, 20, 8, &["Scanned by a library"]));
    assert!(refusal(pdf(&[stamped], &picture)).contains("is a scan"));
    let recognized = format!("/X Do 3 Tr {}", lines(50, 700, 10, &[FULL, FULL, FULL]));
    assert!(from_pdf(pdf(&[recognized], &picture)).is_ok());

    let font = b"<</Subtype/Type0/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2>>]>>";
    let glyphs = "BT /G 10 Tf 50 700 Td <00010002>Tj ET".into();
    assert!(refusal(pdf(&[glyphs], &[(5, font.into())])).contains("which letters"));
    let shuffled = lines(
        50,
        700,
        10,
        &["TQRS OPcSa W QcTQ cTXW OSQc RObQS SrRQcQc WPSO"; 55],
    );
    assert!(refusal(pdf(&[shuffled], &[])).contains("which letters"));
    assert!(refusal(b"%PDF-1.7 and no more".into()).contains("damaged"));
    let mut locked = pdf(
        &[lines(50, 700, 10, &[FULL])],
        &[(7, stream("/Type/ObjStm/N 1/First 4", b"9 0 1"))],
    );
    locked.extend(b"\ntrailer<</Root 1 0 R/Encrypt<</Filter/Standard>>>>");
    assert!(refusal(locked).contains("locked"));
}

#[test]
fn a_pdf_is_read_up_to_each_of_its_limits() {
    let page = || lines(50, 700, 10, &[FULL]) + "/X Do BT /G 9 Tf ET";
    let with = |more: &[(usize, Vec<u8>)]| pdf(&[page()], more);
    let bomb = deflated(&vec![b' '; (16 << 20) + 1]);
    let form = |entries: &str, data: &[u8]| (4, stream(&format!("/Subtype/Form{entries}"), data));
    let font = (5, b"<</Subtype/Type1/ToUnicode 7 0 R>>".to_vec());
    let rows = deflated(&vec![1; 500_001]);
    let repeated = format!("%{}\n{}", " ".repeat(100_000), "/X Do ".repeat(9));
    // Each level of this tree lists the next one twice.
    let level = |n: usize| {
        (
            n,
            format!(
                "[<</Type/Pages/Kids {0} 0 R>><</Type/Pages/Kids {0} 0 R>>]",
                n + 1
            )
            .into(),
        )
    };
    let mut tree = Vec::from_iter((20..60).map(level));
    tree.push((2, b"<</Type/Pages/Kids 20 0 R>>".into()));
    for (file, limit) in [
        (with(&tree), "damaged"),
        (with(&[form("/Filter/FlateDecode", &bomb)]), "16 MB"),
        (
            with(&[font, (7, stream("/Filter/FlateDecode", &bomb))]),
            "16 MB",
        ),
        (
            with(&[(
                7,
                stream("/Type/ObjStm/N 1/First 4/Filter/FlateDecode", &bomb),
            )]),
            "16 MB",
        ),
        (
            with(&[form("/Filter[/FlateDecode/FlateDecode]", &deflated(&bomb))]),
            "not supported",
        ),
        (
            with(&[(
                7,
                stream("/Type/XRef/Size 9/W[0 1 0]/Filter/FlateDecode", &rows),
            )]),
            "500000 objects",
        ),
        (with(&[form("", repeated.as_bytes())]), "256 MB"),
        (pdf(&vec![String::new(); 5001], &[]), "5000 pages"),
        (
            pdf(
                &[format!("BT /F 1 Tf -0.6 Tc ({})Tj", "a".repeat(200_001))],
                &[],
            ),
            "200000 letters",
        ),
    ] {
        let message = refusal(file);
        assert!(message.contains(limit), "{limit}: {message}");
    }
    assert!(from_pdf(with(&[form("", b"/X Do")])).is_ok());
}

#[test]
fn a_journals_small_print_is_left_out_and_the_paragraph_goes_on() {
    for foot in [
        [
            "Permission to copy without fee is granted.",
            "Tide '99, Leith",
        ],
        ["Sea Studies, Vol. 3, No. 2, 1999, pp. 7-9.", "Quay Press"],
    ] {
        let pages = [
            lines(50, 700, 10, &[FULL, FULL, FULL]) + &lines(50, 640, 7, &foot),
            lines(50, 700, 10, &["and it sailed."]),
        ];
        let mut text = from_pdf(pdf(&pages, &[])).unwrap();
        let characters = foot.join(" ").len();
        assert_eq!(text.leave_out_matter(), [(Matter::Copyright, characters)]);
        assert_eq!(
            chapters(&text)[0].1,
            format!("{FULL} {FULL} {FULL} and it sailed.")
        );
    }
}

#[test]
fn contents_that_give_section_numbers_for_pages_are_left_out() {
    let page = |title| {
        lines(500, 680, 10, &["1.1", "1.2", "1.2.1", "1.3"])
            + &lines(50, 700, 10, &[title, "Ferry", "Quay", "Steps", "Home"])
    };
    let story = lines(50, 600, 10, &["It sailed."]);
    assert_eq!(words(&[page("Contents"), story.clone()]), "It sailed.");
    assert!(words(&[page("Fares"), story]).contains("Quay"));
}

#[test]
fn a_listings_line_numbers_are_no_page_numbers() {
    let pages = [
        lines(50, 700, 10, &["11 moor();", "12 wait();"]),
        lines(50, 700, 10, &["12 load();", "13 sail();"]),
        lines(50, 700, 10, &["13 turn();", "14 land();"]),
    ];
    let spoken = words(&pages);
    for call in ["moor", "wait", "load", "sail", "turn", "land"] {
        assert!(spoken.contains(call), "{spoken}");
    }
}

#[test]
fn a_table_in_small_print_is_neither_a_diagram_nor_a_note() {
    let body = lines(50, 700, 10, &[FULL, FULL, FULL]);
    let cells = lines(50, 600, 7, &["Quay", "Leith"]) + &lines(400, 610, 7, &["Tide", "High"]);
    let under = |caption| words(&[[&*body, &lines(50, 630, 10, &[caption]), &cells].concat()]);
    assert!(under("Table 1: Tides").contains("Leith"));
    assert!(!under("Figure 1: Tides").contains("Leith"));

    let row = [(50, "*Leith"), (150, "High"), (250, "Noon")];
    let row = String::from_iter(row.map(|(x, cell)| lines(x, 100, 7, &[cell])));
    assert!(words(&[body.clone() + &row]).ends_with("Leith High Noon"));

    let note = lines(50, 100, 7, &["* A note."]);
    for next_column in [
        lines(400, 700, 7, &["Leith has the highest tide"]),
        lines(50, 80, 7, &["Table 1: Leith"]),
    ] {
        let spoken = words(&[[&*body, &note, &next_column].concat()]);
        assert!(
            spoken.contains("Leith") && !spoken.contains("A note"),
            "{spoken}"
        );
    }
}

#[test]
fn a_note_of_affiliation_is_left_out_and_a_sentence_about_one_is_kept() {
    let spoken = |line| words(&[lines(50, 700, 10, &[FULL]) + &lines(50, 600, 10, &[line])]);
    assert_eq!(
        spoken("[1]Student, Department of Tides, University of Leith"),
        FULL
    );
    assert!(spoken("[1] She left the Department of Tides at the University").contains("She left"));
}

/// Reads `pages` under an outline of one level, whose entries lead to a page each.
fn outlined(pages: &[String], titles: &[&str]) -> Text {
    let mut more = vec![(3, b"<</First 7 0 R>>".to_vec())];
    for (n, title) in titles.iter().enumerate() {
        let entry = format!(
            "<</Title({title})/Dest[{} 0 R/Fit]/Next {} 0 R>>",
            100 + n,
            8 + n
        );
        more.push((7 + n, entry.into()));
    }
    from_pdf(pdf(pages, &more)).unwrap()
}

#[test]
fn a_diagrams_last_label_is_not_the_number_of_the_next_chapter() {
    let labels = lines(50, 700, 7, &["Quay", "Boat"]) + &lines(400, 710, 7, &["Sea", "11"]);
    let pages = [
        lines(50, 700, 10, &[FULL, FULL]),
        labels + &lines(50, 600, 14, &["Tides"]) + &lines(50, 500, 10, &["It rose."]),
    ];
    let text = outlined(&pages, &["Quay", "Tides"]);
    assert_eq!(chapters(&text)[1].0, "Tides");
}

#[test]
fn a_chapter_starts_at_the_first_line_of_a_numbered_heading() {
    let pages = [
        lines(50, 700, 10, &[FULL, FULL]),
        lines(50, 700, 10, &["It sank."])
            + &lines(50, 600, 14, &["2 Counting boats,", "approximately"])
            + &lines(50, 500, 10, &["It rose."]),
    ];
    let text = outlined(&pages, &["Quay", "Counting boats, approximately"]);
    let found = chapters(&text);
    assert!(found[0].1.ends_with("It sank."), "{found:?}");
    assert!(found[1].1.starts_with("2 Counting boats"), "{found:?}");
}

#[test]
fn an_entry_that_leads_to_a_page_finds_its_heading_there() {
    let second = |before, heading, title| {
        let page = lines(50, 700, 10, &[before])
            + &lines(50, 600, 10, &[heading])
            + &lines(50, 500, 10, &["It rose."]);
        let text = outlined(&[lines(50, 700, 10, &[FULL]), page], &["Quay", title]);
        chapters(&text).get(1).map(|(_, words)| words.to_string())
    };
    for (before, heading, title) in [
        ("harbour tides.", "6 On Harbour Tides", "6 On Harbour Tides"),
        ("and it sank.", "2. De nitions", "Definitions"),
        (
            "and it sank.",
            "4. Proof of Theorem 3",
            "4 Proof of Theorem ??",
        ),
    ] {
        let words = second(before, heading, title).unwrap();
        assert!(words.starts_with(heading), "{words}");
    }
    assert_eq!(second("and it sank.", "Nobody saw it.", "References"), None);
}

#[test]
fn a_large_page_number_at_the_foot_is_no_chapter_and_one_at_the_head_is() {
    let pages = |y| {
        let page = |(n, text): (usize, &str)| {
            lines(50, 600, 10, &[text, FULL]) + &lines(300, y, 15, &[&(703 + n).to_string()])
        };
        Vec::from_iter(
            ["It left.", "It sank.", "It rose."]
                .into_iter()
                .enumerate()
                .map(page),
        )
    };
    let count = |y| chapters(&from_pdf(pdf(&pages(y), &[])).unwrap()).len();
    assert_eq!((count(40), count(700)), (1, 3));
    assert!(!words(&pages(40)).contains("70"));
}

#[test]
fn a_running_head_is_found_if_ocr_has_spaced_out_its_page_number() {
    let page = |(n, head): (u32, &str)| {
        lines(50, 760 - n * 7, 10, &[head]) + &lines(50, 600 - n * 50, 10, &["It left."])
    };
    let heads = (0..).zip(["1 4 TIDES", "15 TlDES", "1 6 TIDFS"]);
    assert!(!words(&Vec::from_iter(heads.map(page))).contains('T'));
}

#[test]
fn a_mark_in_brackets_high_above_its_line_does_not_cut_the_sentence() {
    let page = lines(50, 700, 10, &["It left the quay"])
        + &lines(146, 708, 7, &["[12]"])
        + &lines(163, 700, 10, &[", and it sank."]);
    assert_eq!(words(&[page]), "It left the quay, and it sank.");
}

#[test]
fn a_table_and_a_formula_in_small_print_need_no_caption() {
    let spoken = |small: String| words(&[lines(50, 700, 10, &[FULL, FULL, FULL]) + &small]);
    let columns = lines(50, 600, 7, &["Quay", "Leith", "Oban"])
        + &lines(300, 600, 7, &["Tide", "High", "Low"]);
    assert!(spoken(columns.clone()).contains("Oban"));
    assert!(!spoken(columns + &lines(50, 500, 10, &["Figure 1: Tides"])).contains("Oban"));

    let heads = lines(50, 620, 7, &["Name of", "Quay"]) + &lines(300, 625, 7, &["Time of", "Tide"]);
    let row = |y| lines(50, y, 10, &["Leith"]) + &lines(300, y, 10, &["Noon"]);
    assert!(spoken(heads + &row(590) + &row(578) + &row(566)).contains("Name of"));

    let formula = lines(50, 600, 7, &["n", "k=0"]) + &lines(300, 610, 7, &["xy", "z"]);
    assert!(spoken(formula).contains("k=0"));
}

#[test]
fn a_sections_number_at_the_head_of_a_page_is_no_page_number() {
    let page =
        |heading| lines(50, 700, 10, &[heading]) + &lines(50, 688, 10, &[heading, "It left."]);
    let spoken = words(&["4.1 Quay", "5.2 Sea", "6.3 Home"].map(page));
    assert_eq!(spoken.matches("6.3 Home").count(), 2, "{spoken}");
}

#[test]
fn small_print_well_below_a_note_is_not_part_of_it() {
    let page = lines(50, 700, 10, &[FULL, FULL, FULL])
        + &lines(50, 640, 8, &["* Leith Harbour"])
        + &lines(50, 600, 8, &["We study tides."]);
    let spoken = words(&[page]);
    assert!(
        spoken.ends_with("We study tides.") && !spoken.contains("Leith"),
        "{spoken}"
    );
}

#[test]
fn a_squeezed_space_parts_two_words_and_kerning_does_not() {
    let page = "BT /F 10 Tf 50 700 Td [(It)-125(le)-60(ft.)]TJ ET";
    assert_eq!(words(&[page.into()]), "It left.");
}

#[test]
fn a_page_number_in_roman_capitals_is_not_spoken() {
    let page = lines(50, 700, 10, &["It left."]) + &lines(300, 40, 10, &["IV"]);
    assert_eq!(words(&[page]), "It left.");
}

#[test]
fn a_chapter_starts_at_the_smaller_label_above_its_name() {
    let page = |label, name| {
        lines(50, 720, 16, &[label])
            + &lines(50, 660, 24, &[name])
            + &lines(50, 600, 10, &[&format!("{name}: {FULL}."), name])
    };
    let pages = [page("Chapter 1", "Ferry"), page("Chapter 2", "Quay")];
    let text = from_pdf(pdf(&pages, &[])).unwrap();
    let openings = text.chapters.iter().map(|own| &*own.paragraphs[0].text);
    assert_eq!(Vec::from_iter(openings), ["Chapter 1", "Chapter 2"]);
}

#[test]
fn a_listing_in_a_figure_and_the_exponents_at_the_foot_of_a_page_are_spoken() {
    let listing = lines(50, 600, 7, &["lock();", "sail();"]) + &lines(400, 610, 7, &["moor", "go"]);
    let page = lines(50, 700, 10, &[FULL, FULL]) + &lines(50, 660, 10, &["Figure 1: Tides"]);
    assert!(words(&[page + &listing]).contains("sail();"));
    let exponents = "BT /F 5 Tf 50 670 Td 3 Ts (2)Tj /F 8 Tf 0 Ts (x + y)Tj ET ";
    assert!(words(&[lines(50, 700, 10, &[FULL, FULL]) + exponents]).contains("x + y"));
}
