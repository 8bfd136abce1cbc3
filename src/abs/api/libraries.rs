//! Libraries and their filter data.
