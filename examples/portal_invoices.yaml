# gofer credentials import passwords.csv
# gofer agent run examples/portal_invoices.yaml --input portals=@portals.xlsx \
#   --input report_to=ap@example.com
# gofer runs rerun RUN    # once the broken portals are mended: only they are done again
title: Portal invoices
description: >-
  Signs in to each portal of a spreadsheet (columns Portal, URL and Credential), downloads its
  newest invoice, and mails a result for each.
workflow_definition:
  parameters:
    - { key: portals, parameter_type: workflow, workflow_parameter_type: file_url }
    - { key: report_to, parameter_type: workflow, workflow_parameter_type: string }
    - { key: login, parameter_type: credential, credential_id: "{{ current_value.Credential }}" }
  finally_block_label: report
  blocks:
    - label: sheet
      block_type: file_url_parser
      file_url: "{{ portals }}"

    - label: each_portal
      block_type: for_loop
      loop_variable_reference: sheet_output
      next_loop_on_failure: true # one broken portal doesn't hold up the rest
      max_parallel: 3
      loop_blocks:
        - label: sign_in
          block_type: login
          url: "{{ current_value.URL }}"
          parameter_keys: [login]

        - label: fetch
          block_type: file_download
          navigation_goal: Download the newest invoice.
          download_suffix: "{{ current_value.Portal }}"

    - label: report
      block_type: send_email
      recipients: ["{{ report_to }}"]
      subject: Portal invoices {{ workflow_run_id }}
      body: |
        {% for blocks in each_portal_output -%}
        {% set last = blocks | last -%}
        {{ last.loop_value.Portal }}: {{ last.output_value.failure_reason or "delivered" }}
        {% endfor %}
      file_attachments: [SKYVERN_DOWNLOAD_DIRECTORY]
