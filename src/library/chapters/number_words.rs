//! Number words in languages other than English. Many are ordinary words too, so they are read only
//! beside the word for a chapter or a part. Larger numbers are found by counting on from these.

/// The cardinal numbers, with a row for each language that counts from 1. A slash separates
/// spellings.
const CARDINALS: &[&str] = &[
    "eins zwei drei vier funf sechs sieben acht neun zehn elf zwolf",
    "un deux trois quatre cinq six sept huit neuf dix onze douze",
    "uno dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "uno due tre quattro cinque sei sette otto nove dieci undici dodici",
    "um dois tres quatro cinco seis sete oito nove dez onze doze",
    "een twee drie vier vijf zes zeven acht negen tien elf twaalf",
];
/// Ordinals without their [`ENDINGS`].
const ORDINAL_STEMS: &[&str] = &[
    "erst zweit dritt viert funft sechst siebt/siebent acht neunt zehnt elft zwolft",
    "premier deuxiem/second troisiem quatriem cinquiem sixiem septiem huitiem neuviem dixiem onziem douziem",
    "primer segund tercer cuart quint sext septim octav noven decim undecim duodecim",
    "prim second terz quart quint sest settim ottav non decim undicesim dodicesim",
    "primeir segund terceir quart quint sext setim oitav non decim",
    "eerst tweed derd vierd vijfd zesd zevend achtst negend tiend elfd twaalfd",
    "forst andr tredj fjard femt sjatt sjund attond niond tiond elft tolft",
    "перв втор трет четверт пят шест седьм восьм девят десят одиннадцат двенадцат",
];
const ENDINGS: &[&str] = &["", "e", "es", "er", "o", "a", "ая", "ья"];

/// Returns the number that `word` spells. `word` must be in lower case and without accents.
pub(super) fn value_of(word: &str) -> Option<u32> {
    let find = |rows: &[&str], word: &str| {
        let mut entries = rows.iter().flat_map(|row| row.split(' ').zip(1..));
        entries.find_map(|(entry, value)| entry.split('/').any(|own| own == word).then_some(value))
    };
    let mut stems = ENDINGS
        .iter()
        .filter_map(|ending| word.strip_suffix(ending));
    find(CARDINALS, word).or_else(|| stems.find_map(|stem| find(ORDINAL_STEMS, stem)))
}
