//! Why a profiler cannot be used, and what the user can do about it. The tool never does that itself.

use profscope_recipes::{Packages, Recipe, Remedy};

pub(super) enum Obstacle {
    Missing,
    Forbidden,
    /// With the profiler's own words.
    Failing(String),
}

impl Obstacle {
    pub fn sentences(&self, recipe: &Recipe) -> String {
        let title = recipe.title;
        match self {
            Self::Missing => format!("{title} is not installed. {}", installation(recipe.remedy)),
            Self::Forbidden => format!(
                "{title} is not allowed here. {}",
                recipe.permission.unwrap_or_default()
            ),
            Self::Failing(words) => format!("{title} does not work here: {words}"),
        }
    }
}

fn installation(remedy: Remedy) -> String {
    match remedy {
        Remedy::Advice(sentence) => sentence.into(),
        Remedy::Packages(packages) => {
            let command = install_command(
                &std::fs::read_to_string("/etc/os-release").unwrap_or_default(),
                packages,
            );
            command.map_or_else(
                || packages.elsewhere.into(),
                |command| format!("To install it, run `sudo {command}`."),
            )
        }
    }
}

/// A system gives its own name in `ID`, and those of the systems that it is based on in `ID_LIKE`.
fn install_command(os_release: &str, packages: Packages) -> Option<String> {
    let names = ["ID=", "ID_LIKE="]
        .into_iter()
        .filter_map(|key| os_release.lines().find_map(|line| line.strip_prefix(key)));
    names
        .flat_map(|names| names.trim_matches('"').split(' '))
        .find_map(|name| match name {
            "debian" => Some(format!("apt install {}", packages.debian)),
            "ubuntu" => Some(format!("apt install {}", packages.ubuntu)),
            "fedora" => Some(format!("dnf install {}", packages.fedora)),
            "arch" => Some(format!("pacman -S {}", packages.arch)),
            _ => None,
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_gets_the_command_of_the_nearest_one_that_is_known() {
        let packages = Packages {
            debian: "d",
            ubuntu: "u",
            fedora: "f",
            arch: "a",
            elsewhere: "",
        };
        let command = |os_release| install_command(os_release, packages);
        assert_eq!(
            command("ID_LIKE=debian\nID=ubuntu").as_deref(),
            Some("apt install u")
        );
        assert_eq!(
            command("ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"").as_deref(),
            Some("dnf install f")
        );
        assert_eq!(command("ID=alpine"), None);
    }
}
