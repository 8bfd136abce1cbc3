//! Writes a `multipart/form-data` body that has some texts and then one file.

/// What goes around the file's content.
pub struct Multipart {
    pub media_type: String,
    pub before: String,
    pub after: String,
}

impl Multipart {
    /// `boundary` must be random, and `file_name` must have no quotation mark or line break.
    pub fn new(boundary: &str, fields: &[(&str, &str)], file_name: &str, file_type: &str) -> Self {
        let part =
            |name| format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"");
        let field = |&(name, value)| format!("{}\r\n\r\n{value}\r\n", part(name));
        let (fields, file) = (String::from_iter(fields.iter().map(field)), part("file"));
        Self {
            media_type: format!("multipart/form-data; boundary={boundary}"),
            before: format!(
                "{fields}{file}; filename=\"{file_name}\"\r\nContent-Type: {file_type}\r\n\r\n"
            ),
            after: format!("\r\n--{boundary}--\r\n"),
        }
    }
}
