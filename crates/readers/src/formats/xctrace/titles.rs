//! How Instruments writes threads and processes for people, in its XML and in a Deep Copy.

use crate::common::fields::{address, is_digits};

pub(in crate::formats) struct TitledThread<'a> {
    pub name: &'a str,
    pub id: i64,
}

/// `Main Thread  0x8480c1` or, from Xcode 26 on, `Main Thread (0x8480c1)`. Either may go on with `(shop, pid: 49374)`.
pub(in crate::formats) fn thread_in_title(title: &str) -> Option<TitledThread<'_>> {
    let title = match title.rsplit_once(", pid: ") {
        Some((with_process, _)) => {
            let id = with_process.rfind("0x")?;
            &with_process[..id + with_process[id..].find(" (")?]
        }
        None => title,
    };
    let (name, id) = title.rsplit_once(' ').unwrap_or(("", title));
    let id = id
        .strip_prefix('(')
        .and_then(|id| id.strip_suffix(')'))
        .unwrap_or(id);
    Some(TitledThread {
        name: name.trim_ascii(),
        id: address(id.strip_prefix("0x")?)?.try_into().ok()?,
    })
}

/// `shop (49374)`
pub(in crate::formats) fn is_process_title(title: &str) -> bool {
    let parts = title
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once(" ("));
    parts.is_some_and(|(_, id)| is_digits(id))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_thread_s_title_has_its_name_and_id_in_each_version() {
        for (title, name) in [
            ("Main Thread  0x1f", "Main Thread"),
            ("main  0x1f (shop, pid: 7)", "main"),
            ("worker (2) (0x1f) (Shop (Beta), pid: 7)", "worker (2)"),
            (" 0x1f (shop, pid: 7)", ""),
        ] {
            let thread = super::thread_in_title(title).unwrap();
            assert_eq!((thread.name, thread.id), (name, 31), "{title}");
        }
        assert!(super::thread_in_title("price(of:)").is_none());
    }
}
