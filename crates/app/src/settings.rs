//! The user's settings, which are the only data that the page stores.

use crate::pane::Pane;
use profscope_protocol::Syntax;
use profscope_protocol::link::Parameters;

pub const STORAGE_KEY: &str = "profscope.settings.1";
/// Value and label. Without a value the system decides.
pub const THEMES: [(&str, &str); 3] = [("", "System"), ("light", "Light"), ("dark", "Dark")];

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Settings {
    pub theme: &'static str,
    pub full_names: bool,
    pub syntax: Syntax,
    pub pane_layout: PaneLayout,
}

/// How the window is shared among the panes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PaneLayout {
    /// In percent: the width of the tables, and the height of the details. `None` is the usual size.
    pub tables_width: Option<u8>,
    pub details_height: Option<u8>,
    pub maximised: Option<Pane>,
}

/// The panes that can be maximised, by their names in the settings and in the style sheet.
const PANES: [(Pane, &str); 3] = [
    (Pane::Functions, "functions"),
    (Pane::Details, "details"),
    (Pane::Picture, "picture"),
];

impl PaneLayout {
    /// The sizes in percent at which both sides of a divider stay usable.
    pub const SIZES: std::ops::RangeInclusive<u8> = 15..=85;

    pub fn maximised_name(self) -> Option<&'static str> {
        PANES
            .iter()
            .find(|pane| Some(pane.0) == self.maximised)
            .map(|pane| pane.1)
    }
}

impl Settings {
    /// A setting that is unknown or malformed keeps its default.
    pub fn parse(text: &str) -> Self {
        let stored = Parameters::parse(text);
        let theme = THEMES
            .iter()
            .find(|theme| Some(theme.0) == stored.get("theme"))
            .map_or("", |theme| theme.0);
        let size = |key| {
            stored
                .get(key)?
                .parse()
                .ok()
                .filter(|size| PaneLayout::SIZES.contains(size))
        };
        let maximised = PANES
            .iter()
            .find(|pane| Some(pane.1) == stored.get("maximised"))
            .map(|pane| pane.0);
        let pane_layout = PaneLayout {
            tables_width: size("tables-width"),
            details_height: size("details-height"),
            maximised,
        };
        Self {
            theme,
            full_names: stored.get("names") == Some("full"),
            syntax: if stored.get("syntax") == Some("intel") {
                Syntax::Intel
            } else {
                Syntax::Att
            },
            pane_layout,
        }
    }

    pub fn text(self) -> String {
        let mut stored = Parameters::default();
        stored.add("theme", self.theme);
        stored.add("names", if self.full_names { "full" } else { "" });
        stored.add(
            "syntax",
            if self.syntax == Syntax::Intel {
                "intel"
            } else {
                ""
            },
        );
        for (key, size) in [
            ("tables-width", self.pane_layout.tables_width),
            ("details-height", self.pane_layout.details_height),
        ] {
            stored.add(key, &size.map(|size| size.to_string()).unwrap_or_default());
        }
        stored.add(
            "maximised",
            self.pane_layout.maximised_name().unwrap_or_default(),
        );
        stored.text()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Browsers hold such texts, so they must never be edited to suit the code.
    #[test]
    fn settings_of_the_first_release_are_read_and_written_alike() {
        assert_eq!(STORAGE_KEY, "profscope.settings.1");
        for (text, theme, full_names) in [
            ("", "", false),
            ("theme=light", "light", false),
            ("names=full", "", true),
            ("theme=dark&names=full", "dark", true),
        ] {
            let settings = Settings {
                theme,
                full_names,
                ..Settings::default()
            };
            assert_eq!(Settings::parse(text), settings);
            assert_eq!(settings.text(), text);
        }
    }

    #[test]
    fn the_layout_of_the_panes_is_stored() {
        let text = "tables-width=30&details-height=85&maximised=details";
        let expected = PaneLayout {
            tables_width: Some(30),
            details_height: Some(85),
            maximised: Some(Pane::Details),
        };
        assert_eq!(Settings::parse(text).pane_layout, expected);
        assert_eq!(Settings::parse(text).text(), text);
    }

    #[test]
    fn the_syntax_of_instructions_is_stored() {
        assert_eq!(Settings::parse("syntax=intel").syntax, Syntax::Intel);
        assert_eq!(Settings::parse("syntax=intel").text(), "syntax=intel");
    }

    #[test]
    fn bad_settings_are_ignored() {
        let text = "theme=pink&tables-width=99&details-height=x&maximised=page";
        assert_eq!(Settings::parse(text), Settings::default());
    }
}
