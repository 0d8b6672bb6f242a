//! The only things that are stored.

use crate::dom::set_root_attribute;
use crate::link::Parameters;
use gloo::utils::window;
use web_sys::Storage;

const KEY: &str = "profscope.settings.1";
/// Value and label. Without a value the system decides.
pub const THEMES: [(&str, &str); 3] = [("", "System"), ("light", "Light"), ("dark", "Dark")];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    pub theme: &'static str,
    pub full_names: bool,
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

impl Settings {
    pub fn load() -> Self {
        let stored = Parameters::parse(&storage().and_then(|storage| storage.get_item(KEY).ok()?).unwrap_or_default());
        let theme = THEMES.iter().find(|theme| Some(theme.0) == stored.get("theme")).map_or("", |theme| theme.0);
        let settings = Self { theme, full_names: stored.get("names") == Some("full") };
        settings.show_theme();
        settings
    }

    pub fn save(self) {
        self.show_theme();
        let mut stored = Parameters::default();
        stored.add("theme", self.theme);
        stored.add("names", if self.full_names { "full" } else { "" });
        // Where storage is blocked, the settings last until the page closes.
        let _ = storage().map(|storage| storage.set_item(KEY, &stored.text()));
    }

    fn show_theme(self) {
        set_root_attribute("data-theme", Some(self.theme).filter(|theme| !theme.is_empty()));
    }
}
