//! Uploads, downloads and scans of library files.
