//! The JSON Schema of study files, and the reference page that is made from it.

use std::fmt::Write;

use serde_json::Value;

use super::spec::Study;

impl Study {
    /// The JSON Schema of study files.
    pub fn json_schema() -> String {
        serde_json::to_string_pretty(&schemars::schema_for!(Self)).expect("a schema has only text keys") + "\n"
    }

    /// Every key, as tables in Markdown.
    pub fn reference() -> String {
        let schema = schemars::schema_for!(Self).to_value();
        let mut page = String::new();
        describe(&schema, &schema, "", &mut page);
        format!(
            "# Study file reference\n\n`hemilux schema --markdown` writes this page, and `hemilux schema` writes [the JSON Schema](study.schema.json).\n{page}"
        )
    }
}

/// Adds the table of an object's keys, and then those of the objects within it.
fn describe(root: &Value, object: &Value, path: &str, page: &mut String) {
    let text = |schema: &Value| schema["description"].as_str().unwrap_or_default().replace('\n', " ");
    let heading =
        if path.is_empty() { "The top level".to_owned() } else { format!("`{}`", path.trim_end_matches('.')) };
    write!(
        page,
        "\n## {heading}\n\n{}| Key | Value | Meaning |\n|---|---|---|\n",
        Some(text(object)).filter(|text| !text.is_empty()).map_or(String::new(), |text| text + "\n\n")
    )
    .ok();
    let mut inner = Vec::new();
    for (key, schema) in object["properties"].as_object().into_iter().flatten() {
        writeln!(page, "| `{key}` | {} | {} |", kind(root, schema, format!("{path}{key}"), &mut inner), text(schema))
            .ok();
    }
    inner.into_iter().for_each(|(path, object)| describe(root, object, &(path + "."), page));
}

/// A few words for what a schema allows. Objects are noted in `inner`.
fn kind<'a>(root: &'a Value, schema: &'a Value, path: String, inner: &mut Vec<(String, &'a Value)>) -> String {
    if let Some(target) = schema["$ref"].as_str().and_then(|pointer| root.pointer(&pointer[1..])) {
        return kind(root, target, path, inner);
    } else if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        return choices
            .iter()
            .filter(|choice| choice["type"] != "null")
            .map(|choice| kind(root, choice, path.clone(), inner))
            .collect::<Vec<_>>()
            .join(", ");
    } else if let Some(word) = schema["const"].as_str() {
        return format!("`{word}`");
    } else if let Some(words) = schema["enum"].as_array().filter(|words| words.len() < 12) {
        return words.iter().filter_map(Value::as_str).map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or_default() {
        "array" => format!(
            "list of {}{}",
            schema["maxItems"].as_u64().map_or(String::new(), |count| format!("{count} x ")),
            kind(root, &schema["items"], path + "[]", inner)
        ),
        "object" if schema["properties"].is_null() => {
            kind(root, &schema["additionalProperties"], path + ".PATTERN", inner)
        }
        "object" => {
            inner.push((path, schema));
            "object".to_owned()
        }
        "string" => "text".to_owned(),
        other => other.to_owned(),
    }
}
