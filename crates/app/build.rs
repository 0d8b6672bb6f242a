//! Writes out the commands that the start screen shows for each kind of program. The table of recipes that they come from
//! is mostly for `profscope record`, and would make the page's download larger.

use profscope_recipes::{Program, RECIPES, Subject};
use std::fmt::Write;
use std::path::Path;

/// Each with the name of the constant that gets its tips.
const PROGRAMS: [(&str, Program); 8] = [
    ("NATIVE", Program::Native),
    ("PYTHON", Program::Python),
    ("JAVA", Program::Java),
    ("NODE", Program::Node),
    ("GO", Program::GoTest),
    ("PHP", Program::Php),
    ("DOTNET", Program::DotNet),
    ("RUBY", Program::Ruby),
];

struct Tip {
    title: &'static str,
    command: String,
}

/// First the tool, which chooses for the user, and then the best recipes by hand.
fn tips(program: Program) -> Vec<Tip> {
    let mut tips = vec![Tip {
        title: "Profscope's tool",
        command: format!("profscope record --open -- {}", program.example_command()),
    }];
    for subject in [Subject::Time, Subject::Memory] {
        let of_subject = RECIPES.iter().filter(|recipe| recipe.subject == subject);
        for recipe in of_subject.filter(|recipe| recipe.programs.contains(&program)) {
            let title = match subject {
                Subject::Time => recipe.title,
                Subject::Memory => "Memory",
            };
            let command = recipe.by_hand(program);
            if tips
                .iter()
                .all(|tip| tip.title != title && tip.command != command)
            {
                tips.push(Tip { title, command });
            }
        }
    }
    tips
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut code = String::new();
    for (name, program) in PROGRAMS {
        writeln!(code, "const {name}: &[Tip] = &[")?;
        for Tip { title, command } in tips(program) {
            writeln!(code, "    tip({title:?}, {command:?}),")?;
        }
        writeln!(code, "];")?;
    }
    std::fs::write(
        Path::new(&std::env::var("OUT_DIR")?).join("recipes.rs"),
        code,
    )?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
