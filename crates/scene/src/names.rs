//! What the names in a model say.

/// The words of a name, in lower case: "OfficeWindow_02" has "office" and "window".
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut last = ' ';
    for letter in name.chars() {
        if letter.is_alphabetic() && (!last.is_alphabetic() || (last.is_lowercase() && letter.is_uppercase())) {
            words.push(String::new());
        }
        words
            .last_mut()
            .filter(|_| letter.is_alphabetic())
            .into_iter()
            .for_each(|word| word.extend(letter.to_lowercase()));
        last = letter;
    }
    words
}

pub fn says_glass(name: &str) -> bool {
    const WORDS: [&str; 24] = [
        "glass",
        "glasses",
        "glazing",
        "glazings",
        "glaz",
        "verre",
        "vitre",
        "vitres",
        "vitrage",
        "vitrages",
        "vidrio",
        "vidrios",
        "vidro",
        "vidros",
        "vidre",
        "cristal",
        "acristalamiento",
        "vetro",
        "vetri",
        "vetrata",
        "szkło",
        "sklo",
        "lasi",
        "üveg",
    ];
    // Things that are made of glass or hold it, and let no light through.
    const OPAQUE: [&str; 22] = [
        "wool", "wolle", "laine", "lana", "fiber", "fibre", "fibra", "faser", "frame", "rahmen", "cadre", "mullion",
        "bead", "gasket", "tile", "mosaic", "opaque", "spandrel", "foam", "dougla", "glasgow", "spiegel",
    ];
    let words = words(name);
    let is_glass = |word: &String| {
        WORDS.contains(&word.as_str())
            || ["glass", "glas", "glazing", "glasung"].iter().any(|end| word.ends_with(end))
            || word.starts_with("glass")
            || word.starts_with("glassch")
    };
    words.iter().any(is_glass)
        && !words.iter().any(|word| {
            OPAQUE.iter().any(|opaque| word.starts_with(opaque) || word.ends_with(opaque)) && word != "frameless"
        })
}

pub fn says_window(name: &str) -> bool {
    words(name).iter().any(|word| {
        [
            "window", "fenster", "fenêtre", "fenetre", "ventana", "finestra", "janela", "pane", "skylight", "vindu",
            "fönster", "raam",
        ]
        .iter()
        .any(|start| word.starts_with(start) && word != "panel")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glass_is_known_by_its_name_in_several_languages() {
        for name in [
            "Translucent_Glass_Gray",
            "GLAZING-01",
            "Isolierglas",
            "Verglasung",
            "double vitrage",
            "vidrioClaro",
            "Frameless glass",
        ] {
            assert!(says_glass(name), "{name}");
        }
        for name in
            ["Window", "Douglas fir", "Fiberglass", "glass wool", "Glazed tile", "Glazing_Frame", "Glasgow brick"]
        {
            assert!(!says_glass(name), "{name}");
        }
    }
}
