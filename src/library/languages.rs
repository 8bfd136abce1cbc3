//! The names and ISO 639 codes under which books list their language.

use super::normalize::words;

/// The names and codes of each language. Each row begins with the English name.
const LANGUAGES: &[&str] = &[
    "english en eng englisch anglais inglés",
    "german de deu ger deutsch allemand alemán",
    "spanish es spa español castellano spanisch espagnol",
    "french fr fra fre français französisch francés",
    "italian it ita italiano italienisch italien",
    "portuguese pt por português",
    "dutch nl nld dut nederlands flemish",
    "swedish sv swe svenska",
    "danish da dan dansk",
    "norwegian no nb nn nor nob nno norsk bokmål nynorsk",
    "finnish fi fin suomi",
    "icelandic is isl ice íslenska",
    "polish pl pol polski",
    "czech cs ces cze čeština",
    "slovak sk slk slo slovenčina",
    "hungarian hu hun magyar",
    "romanian ro ron rum română",
    "bulgarian bg bul български",
    "croatian hr hrv hrvatski",
    "russian ru rus русский",
    "ukrainian uk ukr українська",
    "greek el ell gre ελληνικά",
    "turkish tr tur türkçe",
    "catalan ca cat català",
    "welsh cy cym wel cymraeg",
    "latin la lat",
    "arabic ar ara العربية",
    "hebrew he heb עברית",
    "persian fa fas per farsi فارسی",
    "hindi hi hin हिन्दी हिंदी",
    "chinese zh zho chi cmn mandarin 中文 汉语 普通话",
    "japanese ja jpn 日本語",
    "korean ko kor 한국어",
    "vietnamese vi vie việt",
    "indonesian id ind indonesia",
];

/// Returns the English name of each known language in `text`, such as "de-DE" or "English,
/// Español".
pub(super) fn languages_in(text: &str) -> Vec<&'static str> {
    let mut found = Vec::new();
    for name in text.split([',', ';', '/']).map(words) {
        // A code comes first. What follows it is a region, as in "en-CA".
        let mut spellings = name.split(' ').enumerate();
        found.extend(
            spellings.find_map(|(at, word)| language(word).filter(|_| at == 0 || word.len() > 3)),
        );
    }
    found
}

fn language(word: &str) -> Option<&'static str> {
    let has_word = |row: &&&str| words(row).split(' ').any(|known| known == word);
    LANGUAGES.iter().find(has_word)?.split(' ').next()
}
