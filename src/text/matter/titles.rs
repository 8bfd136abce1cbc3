//! The titles that front and back matter has.

use crate::text::labels::{is_in, letters, words};
use crate::text::model::Matter;

/// Whole titles, in lower case and with `|` between them. One that ends in a space is a beginning.
const TITLES: &[(Matter, &str)] = &[
    (
        Matter::Cover,
        "cover|cover page|front cover|couverture|portada|表紙|封面",
    ),
    (
        Matter::Contents,
        "contents|table of contents|table of content|brief contents|detailed contents|toc|\
         illustrations|list of illustrations|list of the plates|list of plates|list of figures|list of tables|list of examples|\
         table des matières|sommaire|inhalt|inhaltsverzeichnis|índice|indice|índice general|\
         contenido|tabla de contenidos|sommario|sumário|cuprins|sumar|inhoud|inhoudsopgave|spis treści|\
         содержание|оглавление|目次|目录|目錄|목차|차례",
    ),
    (
        Matter::Copyright,
        "copyright|copyrights|copyright page|copyright notice|copyright information|imprint|\
         colophon|legal notice|about the publisher|credits|photo credits|terms of use|\
         impressum|mentions légales|créditos|版权信息|版权页|奥付",
    ),
    (
        Matter::OtherBooks,
        "also by|also by |also available|also available |books by |other books|other books |other titles|\
         other titles |other works by |more books |by the same author|previous books|novels by |titles by |\
         du même auteur|другие книги |vom selben autor|del mismo autor",
    ),
    (
        Matter::Notes,
        "notes|endnotes|footnotes|end notes|notes to |notes and sources|notes and references|source notes|a note on sources|sources|\
         anmerkungen|notas|примечания|примечания |примітки|сноски|注释",
    ),
    (
        Matter::Bibliography,
        "bibliography|select bibliography|selected bibliography|selected bibliography |references|works cited|\
         bibliographie|références|literaturverzeichnis|bibliografía|bibliografia|参考文献",
    ),
    (
        Matter::Index,
        "index|index of |general index|subject index|concept index|symbol index|register|索引",
    ),
];

const OWN_TITLES: &str = "acknowledgments acknowledgements dedication epigraph foreword preface \
    prologue introduction afterword epilogue authorsnote abouttheauthor abouttheauthors";

/// Returns true for the title of a short piece that is spoken, and that may share a page with matter.
pub(super) fn names_own_words(title: &str) -> bool {
    title.len() < 30 && is_in(OWN_TITLES, &letters(title))
}

/// Returns the kind of matter that `title` would head.
pub(in crate::text) fn kind_of(title: &str) -> Option<Matter> {
    if title.len() > 80 {
        return None;
    }
    // A title may be numbered, as "7. References" and "Appendix B Index" are.
    let is_numbering = |word: &&str| {
        word.len() == 1
            || word.bytes().all(|b| b.is_ascii_digit())
            || word.eq_ignore_ascii_case("appendix")
    };
    let title = Vec::from_iter(words(title).skip_while(is_numbering))
        .join(" ")
        .to_lowercase();
    // A row of a table may start as a title does, as in "Index of prices 0.99".
    let is_row = title.ends_with(char::is_numeric) && title.starts_with("index of");
    let matches = |known: &str| {
        title == known || (known.ends_with(' ') && title.starts_with(known) && !is_row)
    };
    let found = TITLES
        .iter()
        .find(|(_, titles)| titles.split('|').any(matches));
    found.map(|(kind, _)| *kind)
}
