//! The names that Kotlin's compiler makes for lambdas and coroutines.

use super::is_depth;
use super::parse::ParsedName;

/// The methods that hold the code of a lambda's class.
const BODIES: [&str; 2] = ["invoke", "invokeSuspend"];

impl ParsedName<'_> {
    /// `Cart.total$lambda$0` and `Cart$total$1.invokeSuspend` are closures within `Cart.total`.
    pub(super) fn take_kotlin_lambda(&mut self) {
        let mut pieces = self.own.name.split("$lambda");
        let function = pieces.next().unwrap_or_default();
        let numbers: Vec<_> = pieces
            .map(|piece| piece.trim_start_matches(['$', '-']))
            .collect();
        if !function.is_empty()
            && !numbers.is_empty()
            && numbers.iter().all(|number| is_depth(number))
        {
            self.closure = format!(" {{lambda#{}}}", numbers.join("."));
            self.own.name = function;
            return;
        }
        let Some(class) = self
            .scopes
            .last_mut()
            .filter(|_| BODIES.contains(&self.own.name))
        else {
            return;
        };
        let named = class
            .name
            .trim_end_matches(|c: char| c == '$' || c.is_ascii_digit());
        // In `Cart$total$$inlined$map`, `map` is a library's function that was inlined into `total`.
        let own = named.split_once("$$").map_or(named, |(own, _)| own);
        if let Some(numbers) = class.name[named.len()..].strip_prefix('$')
            && let Some((outer, function)) = own.rsplit_once('$')
            && function.starts_with(char::is_lowercase)
        {
            self.closure = format!(" {{lambda#{}}}", numbers.replace('$', "."));
            (class.name, self.own.name) = (outer, function);
        }
    }
}
