//! Scenarios in the ` ```isrlab ` fences of a Markdown file.

/// Each fence's first line, from 1, and its text. Quote marks become blanks, so that columns stay true.
pub fn fences(markdown: &str) -> Vec<(u32, String)> {
    let mut found: Vec<(u32, String)> = Vec::new();
    // The marks that opened the fence, and whether it is a scenario. Another language's fence may quote one.
    let mut open: Option<(&str, bool)> = None;
    for (line, number) in markdown.lines().zip(1..) {
        let bare = line.trim_start_matches([' ', '\t', '>', '\u{feff}']);
        match open {
            None => {
                if let Some((marks, info)) = fence(without_bullet(bare)) {
                    let language = info.trim_start_matches([' ', '{', '.']).split([' ', '\t', ',', '{', '}']).next();
                    let is_scenario = language.is_some_and(|language| language.eq_ignore_ascii_case("isrlab"));
                    open = Some((marks, is_scenario));
                    found.extend(is_scenario.then(|| (number + 1, String::new())));
                }
            }
            Some((opening, _)) if fence(bare).is_some_and(|(m, info)| m.starts_with(opening) && info.is_empty()) => {
                open = None;
            }
            Some((_, is_scenario)) => {
                if let Some((_, text)) = found.last_mut().filter(|_| is_scenario) {
                    *text += &line[..line.len() - bare.len()].replace('>', " ");
                    *text += bare;
                    text.push('\n');
                }
            }
        }
    }
    found
}

fn fence(line: &str) -> Option<(&str, &str)> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !(mark == '`' && info.contains('`'))).then_some((marks, info.trim_ascii()))
}

fn without_bullet(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(['-', '*', '+', '.', ')'])
        .filter(|rest| rest.starts_with(' '))
        .map_or(line, str::trim_ascii_start)
}
