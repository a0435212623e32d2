# gofer agent run examples/bulk_download.yaml --input portal_url=https://... --input login=NAME
title: Download every invoice
description: Signs in once, lists the invoices, and downloads them three at a time.
workflow_definition:
  parameters:
    - key: portal_url
      parameter_type: workflow
      workflow_parameter_type: string
    - key: login
      parameter_type: workflow
      workflow_parameter_type: credential_id
  blocks:
    - label: sign_in
      block_type: navigation
      url: "{{ portal_url }}"
      navigation_goal: Sign in, and open the list of invoices.
      parameter_keys: [login]
      error_code_mapping:
        BAD_LOGIN: The portal refuses the user name or the password.

    - label: invoices
      block_type: extraction
      data_extraction_goal: The number of each invoice in the list.
      data_schema: [{ number: string }]

    - label: each_invoice
      block_type: for_loop
      loop_variable_reference: invoices_output
      complete_if_empty: true
      next_loop_on_failure: true # `gofer runs rerun` then fetches only those that failed
      max_parallel: 3 # each starts from the list, signed in
      loop_blocks:
        - label: fetch
          block_type: file_download
          navigation_goal: Download invoice {{ current_value.number }}.
          download_suffix: "{{ current_value.number }}"
