"""The part of Playwright's API that a Code block may call. The worker refuses all else."""

# They only narrow down an element, and reach the worker with the call that follows them.
FINDERS = frozenset(
    {
        *("locator", "frame_locator", "filter", "nth", "and_", "or_", "get_by_role", "get_by_text"),
        *(
            "get_by_label",
            "get_by_placeholder",
            "get_by_alt_text",
            "get_by_title",
            "get_by_test_id",
        ),
    }
)
PROPERTIES = frozenset({"first", "last", "content_frame", "keyboard", "mouse"})
READS = frozenset(
    {
        *("url", "title", "content", "count", "inner_text", "inner_html", "text_content"),
        *("all_inner_texts", "all_text_contents", "get_attribute", "input_value", "bounding_box"),
        *("is_visible", "is_hidden", "is_checked", "is_enabled", "is_disabled", "is_editable"),
        *(
            "wait_for",
            "wait_for_selector",
            "wait_for_url",
            "wait_for_load_state",
            "wait_for_timeout",
        ),
    }
)
ENTRIES = frozenset(
    {
        *("goto", "go_back", "go_forward", "fill", "clear", "check", "uncheck", "set_checked"),
        *("select_option", "set_input_files", "hover", "focus", "blur", "insert_text", "move"),
        *("wheel", "scroll_into_view_if_needed"),
    }
)
# Until their outcome is known, these are presumed to have changed something on the site.
COMMITS = frozenset(
    {
        *("click", "dblclick", "press", "type", "press_sequentially", "down", "up", "drag_to"),
        *("dispatch_event", "reload", "evaluate", "evaluate_all", "eval_on_selector"),
        *("eval_on_selector_all", "wait_for_function"),
    }
)
CALLS = READS | ENTRIES | COMMITS
