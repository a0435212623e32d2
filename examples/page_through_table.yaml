# gofer agent run examples/page_through_table.yaml --input table_url=https://...
title: Page through a table
description: Reads every page of a table. The rows are in the run's `extracted_information`.
workflow_definition:
  parameters:
    - key: table_url
      parameter_type: workflow
      workflow_parameter_type: string
  blocks:
    - label: open_table
      block_type: goto_url
      url: "{{ table_url }}"

    - label: pages
      block_type: while_loop
      condition:
        expression: "{{ current_index == 0 or read_page_output.has_next_page }}"
      loop_blocks:
        - label: read_page
          block_type: extraction
          data_extraction_goal: Every row of the table, and whether there is a next page.
          data_schema:
            type: object
            required: [rows, has_next_page]
            properties:
              rows: { type: array, items: { type: object } }
              has_next_page: { type: boolean }
          next_block_label: more

        - label: more
          block_type: conditional
          branch_conditions:
            - criteria: { expression: "{{ read_page_output.has_next_page }}" }
              next_block_label: turn_page
            - is_default: true

        - label: turn_page
          block_type: action
          navigation_goal: Go to the table's next page.
