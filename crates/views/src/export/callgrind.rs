use super::{Converted, Subject};

pub fn convert(_subject: &Subject) -> Converted {
    Converted { bytes: Vec::new(), note: None }
}
