//! Writes shapes as XML. Whatever a user typed goes through [`text`].

use isrlab_scene::Group;

pub fn group(out: &mut String, group: &Group) {
    open(out, "g", &group.attributes());
    for shape in &group.shapes {
        open(out, shape.tag(), &shape.attributes());
        text(out, shape.content().unwrap_or_default());
        close(out, shape.tag());
    }
    close(out, "g");
    out.push('\n');
}

pub fn open(out: &mut String, tag: &str, attributes: &[(&str, String)]) {
    out.extend(["<", tag]);
    for (name, value) in attributes {
        out.extend([" ", name, "=\"", value, "\""]);
    }
    out.push('>');
}

/// Ends the element that was opened last.
pub fn close(out: &mut String, tag: &str) {
    let last = &out[out.rfind('<').unwrap_or(0)..];
    if last.ends_with('>') && !last.ends_with("/>") && !last.starts_with("</") {
        out.insert(out.len() - 1, '/');
    } else {
        out.extend(["</", tag, ">"]);
    }
}

/// Appends the text, escaped to stand between two tags.
pub fn text(out: &mut String, text: &str) {
    for letter in text.chars() {
        match letter {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '\n' | '\t' => out.push(letter),
            // XML has no way to write these.
            ..' ' | '\u{fffe}' | '\u{ffff}' => out.push('\u{fffd}'),
            _ => out.push(letter),
        }
    }
}
