"""The types of block. A new one is a module here and a line in `BLOCKS`."""

from gofer_orchestrator.blocks import (
    action,
    code,
    conditional,
    extraction,
    file_download,
    for_loop,
    goto_url,
    http_request,
    human_interaction,
    navigation,
    print_page,
    terminate,
    text_prompt,
    validation,
    wait,
    while_loop,
    workflow_trigger,
)
from gofer_orchestrator.blocks.base import Block

BLOCKS: dict[str, type[Block]] = {
    block.model_fields["block_type"].default: block
    for block in (
        navigation.Navigation,
        navigation.Task,
        navigation.TaskV2,
        action.Action,
        extraction.Extraction,
        goto_url.GotoUrl,
        print_page.PrintPage,
        file_download.FileDownload,
        text_prompt.TextPrompt,
        validation.Validation,
        for_loop.ForLoop,
        while_loop.WhileLoop,
        conditional.Conditional,
        code.Code,
        wait.Wait,
        terminate.Terminate,
        workflow_trigger.WorkflowTrigger,
        http_request.HttpRequest,
        human_interaction.HumanInteraction,
    )
}
