# gofer agent run examples/invoice_report.yaml --input accounts=@accounts.xlsx \
#   --input s3_endpoint=https://s3.eu-west-1.amazonaws.com --input bucket=books \
#   --input s3_key_id=AKIA... --input s3_key=NAME --input report_to=ap@example.com
title: Invoice report
description: >-
  Downloads and reads the invoices of each account in a spreadsheet (columns Account and Portal),
  exports them as a table, archives the files in a bucket, and mails a summary.
workflow_definition:
  parameters:
    - { key: accounts, parameter_type: workflow, workflow_parameter_type: file_url }
    - { key: s3_endpoint, parameter_type: workflow, workflow_parameter_type: string }
    - { key: bucket, parameter_type: workflow, workflow_parameter_type: string }
    - { key: s3_key_id, parameter_type: workflow, workflow_parameter_type: string }
    - { key: s3_key, parameter_type: workflow, workflow_parameter_type: credential_id }
    - { key: report_to, parameter_type: workflow, workflow_parameter_type: string }
  blocks:
    - label: sheet
      block_type: file_url_parser
      file_url: "{{ accounts }}"

    - label: each_account
      block_type: for_loop
      loop_variable_reference: sheet_output
      next_loop_on_failure: true # one broken portal doesn't hold up the rest
      max_parallel: 3
      loop_blocks:
        - label: listing
          block_type: extraction
          url: "{{ current_value.Portal }}"
          data_extraction_goal: The number of each invoice.
          data_schema: [string]

        - label: each_invoice
          block_type: for_loop
          loop_variable_reference: listing_output
          complete_if_empty: true
          loop_blocks:
            - label: fetch
              block_type: file_download
              navigation_goal: Download invoice {{ current_value }}.
              download_suffix: "{{ current_value }}"

            - label: invoice
              block_type: file_url_parser
              file_url: "{{ fetch_output.downloaded_files[0].file_path }}"
              json_schema: { number: string, due: date, total: number }

    - label: tally
      block_type: code
      code: |
        rows, failed = [], []
        for *_, _last in each_account_output:
            _account, _output = _last["loop_value"]["Account"], _last["output_value"]
            _read = [_pass[-1]["output_value"] for _pass in _output] if isinstance(_output, list) else [_output]
            rows += [{"account": _account, **_each} for _each in _read if "failure_reason" not in _each]
            failed += [f"{_account}: {_each['failure_reason']}" for _each in _read if "failure_reason" in _each]
        total = round(sum(_row["total"] or 0 for _row in rows), 2)

    - label: table
      block_type: data_export
      data: "{{ tally_output.rows }}"
      data_schema: [{ account: string, number: string, due: date, total: number }]
      file_name: invoices.xlsx

    - label: archive
      block_type: file_upload
      storage_type: s3
      endpoint_url: "{{ s3_endpoint }}"
      s3_bucket: "{{ bucket }}"
      aws_access_key_id: "{{ s3_key_id }}"
      aws_secret_access_key: "{{ s3_key.secret_value }}"
      path: invoices/{{ workflow_run_id }}

    - label: report
      block_type: send_email
      recipients: ["{{ report_to }}"]
      subject: Invoice report {{ workflow_run_id }}
      body: |
        {{ tally_output.rows | length }} invoices, totalling {{ tally_output.total }}.
        {% for failure in tally_output.failed %}
        Failed: {{ failure }}
        {% endfor %}
      file_attachments: ["{{ table_output.file_path }}"]
