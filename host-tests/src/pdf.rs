//! The smallest PDF that holds some pages.

/// A page for each of `pages`, which has one line of ASCII.
pub fn pdf(pages: &[&str]) -> Vec<u8> {
    let page = |(n, line): (usize, &&str)| {
        let content = format!("BT /F 10 Tf 50 700 Td ({line})Tj ET");
        let (page, stream, length) = (10 + n * 2, 11 + n * 2, content.len());
        format!(
            "{page} 0 obj <</Type/Page/Contents {stream} 0 R>> endobj\n\
             {stream} 0 obj <</Length {length}>>stream\n{content}\nendstream endobj\n"
        )
    };
    let kids = String::from_iter((0..pages.len()).map(|n| format!("{} 0 R ", 10 + n * 2)));
    let font = "/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>";
    let pages = String::from_iter(pages.iter().enumerate().map(page));
    format!(
        "%PDF-1.7\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n\
         2 0 obj <</Type/Pages/Kids[{kids}]{font}>> endobj\n{pages}trailer <</Root 1 0 R>>"
    )
    .into()
}
