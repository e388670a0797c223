name: residlab
description: Diagnose a regression model's predictions, post the result on the pull request, and gate on it.
branding:
  icon: activity
  color: blue

inputs:
  file:
    description: The predictions.
    required: true
  baseline:
    description: Earlier predictions to compare with.
  fail-on:
    description: Conditions that fail the job, one a line, such as worse or rmse>5.
  actual:
    description: The column of true values; for several targets, one a line.
  predicted:
    description: The prediction columns, one a line.
  actuals:
    description: A second file with the true values.
  id:
    description: The column that names each row; for a key of several, one a line.
  show:
    description: Columns to add to the table of worst rows, one a line.
  ignore:
    description: Columns to keep out of the analysis and every output, one a line.
  objective:
    description: What the model aims at, such as mean, median, quantile:0.9, poisson, gamma or tweedie:1.5.
  tolerance:
    description: The rise in loss that still counts as the same, such as 0.05 or 5%.
  sample-weight:
    description: The column of weights.
  split:
    description: The column that marks training and held-out rows.
  by:
    description: Columns whose groups or ranges are each scored, one a line.
  series:
    description: The column that names each series of a back-test.
  time:
    description: The column with the time that a row is for.
  cutoff:
    description: The column with the last time that the model saw.
  horizon:
    description: The column of periods ahead.
  lower:
    description: The column with an interval's lower bound.
  upper:
    description: The column with an interval's upper bound.
  level:
    description: The coverage that the interval claims, such as 0.9.
  encoding:
    description: The encoding of text files; detected unless given.
  name:
    description: Tells this report's comment and artifact from others on the same pull request.
    default: residlab
  upload:
    description: >-
      How to upload the page: html, which opens in the browser, zip or none.
      Unless given it is html, or none on Enterprise Server.
  comment:
    description: Whether to comment on the pull request, true or false.
    default: "true"
  token:
    description: The token to comment with.
    default: ${{ github.token }}

outputs:
  verdict:
    description: With a baseline, better, same or worse.
    value: ${{ steps.report.outputs.verdict }}
  html:
    description: The path of the page.
    value: ${{ steps.report.outputs.html }}
  json:
    description: The path of the results as JSON.
    value: ${{ steps.report.outputs.json }}
  url:
    description: The address of the uploaded page.
    value: ${{ steps.upload.outputs.artifact-url }}

# Inputs reach the scripts through the environment only, never as script text.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.15"
        # The job's later steps keep their own Python.
        update-environment: false

    - id: install
      name: Install residlab
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        source "$GITHUB_ACTION_PATH/action/environment.sh"
        "$BASE_PYTHON" -I -m venv "$RUNNER_TEMP/residlab-venv"
        python="$RUNNER_TEMP/residlab-venv/bin/python"
        [ -e "$python" ] || python="$RUNNER_TEMP/residlab-venv/Scripts/python.exe"
        cd "$GITHUB_ACTION_PATH"
        "$python" -I -m pip install --quiet --disable-pip-version-check '.[excel,parquet]'
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: report
      name: Diagnose
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHON: ${{ steps.install.outputs.python }}
        INPUTS_FILE: ${{ inputs.file }}
        INPUTS_BASELINE: ${{ inputs.baseline }}
        INPUTS_FAIL_ON: ${{ inputs.fail-on }}
        INPUTS_ACTUAL: ${{ inputs.actual }}
        INPUTS_PREDICTED: ${{ inputs.predicted }}
        INPUTS_ACTUALS: ${{ inputs.actuals }}
        INPUTS_ID: ${{ inputs.id }}
        INPUTS_SHOW: ${{ inputs.show }}
        INPUTS_IGNORE: ${{ inputs.ignore }}
        INPUTS_OBJECTIVE: ${{ inputs.objective }}
        INPUTS_TOLERANCE: ${{ inputs.tolerance }}
        INPUTS_SAMPLE_WEIGHT: ${{ inputs.sample-weight }}
        INPUTS_SPLIT: ${{ inputs.split }}
        INPUTS_BY: ${{ inputs.by }}
        INPUTS_SERIES: ${{ inputs.series }}
        INPUTS_TIME: ${{ inputs.time }}
        INPUTS_CUTOFF: ${{ inputs.cutoff }}
        INPUTS_HORIZON: ${{ inputs.horizon }}
        INPUTS_LOWER: ${{ inputs.lower }}
        INPUTS_UPPER: ${{ inputs.upper }}
        INPUTS_LEVEL: ${{ inputs.level }}
        INPUTS_ENCODING: ${{ inputs.encoding }}
        INPUTS_NAME: ${{ inputs.name }}
        INPUTS_UPLOAD: ${{ inputs.upload }}
        INPUTS_COMMENT: ${{ inputs.comment }}
      run: |
        source "$GITHUB_ACTION_PATH/action/environment.sh"
        "$PYTHON" "$GITHUB_ACTION_PATH/action/diagnose.py"

    - id: upload
      if: steps.report.outputs.artifact != ''
      # A full artifact store should cost the link, not the verdict.
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.report.outputs.artifact }}
        path: ${{ steps.report.outputs.html }}
        archive: ${{ steps.report.outputs.archive }}

    - id: publish
      name: Write the summary and the comment
      # Also after a failed install, so that an earlier good result does not stay up.
      if: ${{ !cancelled() && steps.python.outputs.python-path != '' }}
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        INPUTS_NAME: ${{ inputs.name }}
        INPUTS_COMMENT: ${{ inputs.comment }}
        INPUTS_TOKEN: ${{ inputs.token }}
        REPORT_SUMMARY: ${{ steps.report.outputs.summary }}
        REPORT_PROBLEM: ${{ steps.report.outputs.problem }}
        REPORT_ZIPPED: ${{ steps.report.outputs.archive }}
        REPORT_URL: ${{ steps.upload.outputs.artifact-url }}
      run: |
        source "$GITHUB_ACTION_PATH/action/environment.sh"
        "$BASE_PYTHON" "$GITHUB_ACTION_PATH/action/publish.py"

    - id: gate
      name: Apply the gate
      shell: bash
      env:
        STATUS: ${{ steps.report.outputs.status }}
        PROBLEM: ${{ steps.report.outputs.problem }}
      run: |
        [ "$STATUS" = 0 ] || echo "::error title=residlab::$PROBLEM"
        exit "$STATUS"
