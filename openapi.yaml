info:
  description: 'Trains perceptrons and shows its work: the weights after every update, the convergence
    theorem''s

    bound, and, for data that is not linearly separable, the rows that prove it.


    Errors are RFC 9457 problems. Unknown fields are refused. Work that a worker does answers 202

    while it is pending; send `Prefer: wait=N` to be answered once it has ended. The request that

    started it then answers 200, however the work ended, and a GET of its `Location` always does.

    "1" is no number, and 1 is no boolean. A 429 has `Retry-After`, and has created nothing. Every

    answer has an `X-Request-ID`, which is in the log too, and is the request''s own if it had one.


    If the server has API keys, send one as `Authorization: Bearer KEY`. An operation''s

    `x-roles` lists the roles whose keys may call it.

    '
  title: Novikoff
  version: 0.3.0
security:
- key: []
- {}
paths:
  /v1/datasets:
    post:
      parameters:
      - in: query
        name: format
        description: By default, it is told from the content.
        schema:
          type: string
          enum:
          - csv
          - libsvm
          - arff
          - xlsx
          - json
          - jsonl
          - npz
          - parquet
        required: false
      - in: query
        name: header
        description: Whether the first row names the columns.
        schema:
          type: boolean
        required: false
      - in: query
        name: delimiter
        description: One character, `tab`, or `whitespace` for runs of it.
        schema:
          type: string
        required: false
      - in: query
        name: decimal
        description: The decimal mark.
        schema:
          type: string
          enum:
          - .
          - ','
        required: false
      - in: query
        name: encoding
        description: The character set, if it is not UTF-8. It is never guessed.
        schema:
          type: string
        required: false
      - in: query
        name: sheet
        description: The sheet of a workbook. By default, the first visible one that holds a table.
        schema:
          type: string
        required: false
      - in: query
        name: missing_values
        description: The spellings of a missing cell, in place of the usual ones such as NA. If it is
          empty, only an empty cell is missing. A number matches however it is written. Rows to predict
          take those of the training file, unless others are given.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: skip_lines
        description: Lines above the table.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: index_base
        description: The index of the first feature in a LIBSVM file.
        schema:
          type: integer
          enum:
          - 0
          - 1
        required: false
      - in: query
        name: name
        description: Any text to know it by. By default, the file's name.
        schema:
          type:
          - string
          - 'null'
          default: null
          maxLength: 1000
        required: false
      - in: query
        name: like
        description: 'A dataset''s id. Read the file as that one was read: with the same columns, kinds,
          label and spellings, and the same `missing`, `missing_values`, `header` and `index_base`. Its
          `sheet`, `encoding`, `date_order` and `decimal` hold where they fit the new file. The format
          may differ, and one label is enough. Any other option outranks it.'
        schema:
          type: string
          minLength: 1
        required: false
      - in: query
        name: label_column
        description: By default a column called label, class, target or y, else the last.
        schema:
          type: string
        required: false
      - in: query
        name: label_index
        description: The same, by position from 0.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: one_label
        description: Take rows that all have one label, to evaluate or continue a run on.
        schema:
          type: boolean
        required: false
      - in: query
        name: merge_labels
        description: Whether labels such as `Yes` and `yes`, or `01` and `1`, are one. By default a stray
          spelling is merged, and spellings with many rows each are kept apart or refused.
        schema:
          type: boolean
        required: false
      - in: query
        name: drop
        description: Columns to leave out. Names, or positions from 0.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: keep
        description: Columns to use although they look like ids, dates or free text. Numbers stay numbers.
          Names, or positions from 0.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: categorical
        description: Columns whose values are categories, although they are numbers. Their spellings are
          kept apart, so `01` is not `1`. It may name the label. Names, or positions from 0.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: text
        description: Columns of free text, to be used as words. Names, or positions from 0.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: weight_column
        description: The column of each row's weight, which is finite and not negative. It is no feature.
          If it is empty, the weights of an ARFF file are left out.
        schema:
          type: string
        required: false
      - in: query
        name: group_column
        description: Rows that agree in this column stay on one side of every split. It is no feature.
          By default, a column of many ids that repeat. If it is empty, the rows have no groups.
        schema:
          type: string
        required: false
      - in: query
        name: id_column
        description: The column that names each row. It is no feature, and its ids need not be distinct.
          By default, one that is detected as ids. To store none, name that column in `drop`.
        schema:
          type: string
        required: false
      - in: query
        name: date_order
        description: The order of day, month and year, in a column of dates whose own cells do not settle
          it.
        schema:
          type: string
          enum:
          - dmy
          - mdy
          - ymd
        required: false
      - in: query
        name: line_numbers
        description: For a piece of a larger file. `2:500001` says that its line 2 is that file's line
          500001, and so on up to the next pair. Rows, errors and warnings then go by that file's lines.
          No row of a piece is taken for totals.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: file_counts
        description: 'With `line_numbers`: the sum of `detected.counts` over the file''s pieces, as JSON.
          The columns in it are judged by these counts of categories or days, as in the whole file.'
        schema:
          type: string
        required: false
      - in: query
        name: missing
        description: 'What to do with missing cells: let a run fill them in (`mean`, the default), `drop`
          their rows, or `reject` the file. It does not act on optional columns. If it is given, `NaN`
          and `-` among numbers are missing too.'
        schema:
          type: string
          enum:
          - mean
          - drop
          - reject
        required: false
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '201':
          description: Created
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '411':
          $ref: '#/components/responses/LENGTH_REQUIRED'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Add a dataset
      description: 'Send JSON, or a file: as the multipart part `file`, or as the body itself. In JSON
        the types say

        what a cell is, so the options about a file''s layout, label and gaps do not apply, and `drop`,

        `keep` and `categorical` apply only with `like`.'
      tags:
      - datasets
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewDataset'
            example:
              features:
              - - 3
                - 3
              - - 4
                - 3
              - - 1
                - 1
              labels:
              - 1
              - 1
              - -1
          text/csv:
            schema:
              type: string
            example: 'x1,x2,label

              3,3,1

              4,3,1

              1,1,-1

              '
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
              required:
              - file
      operationId: create_dataset
      x-roles:
      - write
      - admin
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: parent_id
        description: Only the revisions of this dataset.
        schema:
          type: string
        required: false
      - in: query
        name: q
        description: Part of the name, in any letter case. Or the id, or its last 6 or more characters.
        schema:
          type: string
          default: ''
          maxLength: 1000
        required: false
      - in: query
        name: sort
        description: From low to high, or with `-` from high to low.
        schema:
          type: string
          default: -created_at
          enum:
          - created_at
          - -created_at
          - name
          - -name
          - n_rows
          - -n_rows
        required: false
      - in: query
        name: total
        description: Also count all the datasets that match.
        schema:
          type: boolean
          default: false
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetPage'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Find datasets, newest first unless sorted otherwise
      tags:
      - datasets
      operationId: list_datasets
      x-roles:
      - read
      - write
      - admin
  /v1/datasets/{dataset_id}:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a dataset
      tags:
      - datasets
      operationId: get_dataset
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
    patch:
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DatasetChange'
      summary: Change a dataset's name
      tags:
      - datasets
      operationId: change_dataset
      x-roles:
      - write
      - admin
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete a dataset, with its bounds and audits
      description: Refused while any run uses it.
      tags:
      - datasets
      operationId: delete_dataset
      x-roles:
      - write
      - admin
  /v1/datasets/{dataset_id}/rows:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 1000
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: row
        description: Only these rows, such as those of a witness. Repeat it for several.
        schema:
          type: array
          items:
            type: integer
            minimum: 0
            maximum: 9007199254740992
        required: false
        explode: true
        style: form
      - in: query
        name: format
        description: '`csv` streams them all, with the columns of the uploaded file.'
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RowPage'
            text/csv:
              schema:
                type: string
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Page through a dataset's rows, or download them
      description: 'A download is UTF-8 with commas and decimal points, under the file''s own header if
        it had one.

        It has the ids, groups, weights and optional columns, but no column or line that was left out.

        A number has its shortest form, a missing cell is empty, and a text that a spreadsheet would

        take for a formula gets a leading `''`.'
      tags:
      - datasets
      operationId: get_rows
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/datasets/{dataset_id}/revisions:
    post:
      parameters:
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '201':
          description: Created
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RevisionRequest'
      summary: Make a new dataset, with rows dropped, relabelled or appended
      description: 'Its rows are numbered afresh, and keep their `line` and `id`. The parent stays as
        it is.


        It is made within the request, and must leave rows of two labels. A new label must be of the

        same kind as the others. Appended columns are matched by name, and may bring new categories and

        labels. A dataset that was uploaded `like` the parent is usually appended without a copy.'
      tags:
      - revisions
      operationId: create_revision
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/datasets/{dataset_id}/audit:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '202':
          description: The audit is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Audit'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: The audit has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Audit'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AuditRequest'
      summary: Start an audit
      description: 'It works on the features of a plain run, with gaps filled and nothing standardized.
        Rows of

        weight 0 are left out, and every other row counts once. How far it gets depends on the machine.'
      tags:
      - audits
      operationId: create_audit
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/audits:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: dataset_id
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditPage'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List audits, newest first, without their evidence
      tags:
      - audits
      operationId: list_audits
      x-roles:
      - read
      - write
      - admin
  /v1/audits/{audit_id}:
    get:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Audit'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get an audit, with what it has found so far
      tags:
      - audits
      operationId: get_audit
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: audit_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete an audit
      description: A pending one is stopped.
      tags:
      - audits
      operationId: delete_audit
      x-roles:
      - write
      - admin
  /v1/audits/{audit_id}/rows:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 1000
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: format
        description: '`csv` streams them all, whatever `limit` is.'
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SuspectPage'
            text/csv:
              schema:
                type: string
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Page through the suspect rows, the most suspect first
      description: Their order may still change while the audit is pending.
      tags:
      - audits
      operationId: get_suspects
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: audit_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/audits/{audit_id}/cancel:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Audit'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Cancel an audit
      description: It keeps what it has found so far. One that has ended stays as it is.
      tags:
      - audits
      operationId: cancel_audit
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: audit_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: dataset_id
        schema:
          type: string
        required: false
      - in: query
        name: status
        schema:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        required: false
      - in: query
        name: converged
        schema:
          type: boolean
        required: false
      - in: query
        name: separable
        schema:
          type: boolean
        required: false
      - in: query
        name: algorithm
        schema:
          type: string
          enum:
          - perceptron
          - dual
          - batch
          - adaline
          - passive_aggressive
          - soft_margin
          - logistic
        required: false
      - in: query
        name: q
        description: Part of the name, in any letter case. Or the id, or its last 6 or more characters.
        schema:
          type: string
          default: ''
          maxLength: 1000
        required: false
      - in: query
        name: tag
        description: '`key:value`. Repeat it for runs that have several.'
        schema:
          type: array
          maxItems: 50
          items:
            type: string
            pattern: '[^:]+:'
        required: false
        explode: true
        style: form
      - in: query
        name: sort
        description: From low to high, or with `-` from high to low. Runs without the figure come last.
        schema:
          type: string
          default: -created_at
          enum:
          - created_at
          - -created_at
          - training_accuracy
          - -training_accuracy
          - accuracy
          - -accuracy
          - balanced_accuracy
          - -balanced_accuracy
          - f1
          - -f1
          - roc_auc
          - -roc_auc
          - average_precision
          - -average_precision
          - log_loss
          - -log_loss
        required: false
      - in: query
        name: total
        description: Also count all the runs that match.
        schema:
          type: boolean
          default: false
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RunPage'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Find runs, newest first unless sorted otherwise, without their weights
      tags:
      - runs
      operationId: list_runs
      x-roles:
      - read
      - write
      - admin
  /v1/runs/{run_id}:
    get:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a run
      tags:
      - runs
      operationId: get_run
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
    patch:
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RunChange'
      summary: Change a run's name, or replace its tags
      tags:
      - runs
      operationId: change_run
      x-roles:
      - write
      - admin
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete a run and its trace
      description: A pending run is stopped. Refused while a model name points at it.
      tags:
      - runs
      operationId: delete_run
      x-roles:
      - write
      - admin
  /v1/runs/{run_id}/compare:
    get:
      parameters:
      - in: query
        name: with
        description: The other run's id.
        schema:
          type: string
        required: true
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Give the parameters, figures and weights in which two runs differ
      description: 'Weights are matched by their positive label and their feature''s name. Two uploads
        of one file

        count as the same rows.'
      tags:
      - runs
      operationId: compare_runs
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/rules:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RuleList'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Describe the rules that a run can train by
      tags:
      - runs
      operationId: list_rules
      x-roles:
      - read
      - write
      - admin
  /v1/train:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '202':
          description: The run is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: The run has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TrainRequest'
            examples:
              separable:
                summary: Converges after 7 updates
                value:
                  dataset:
                    features:
                    - - 3
                      - 3
                    - - 4
                      - 3
                    - - 1
                      - 1
                    labels:
                    - 1
                    - 1
                    - -1
              xor:
                summary: Is not separable
                value:
                  dataset:
                    features:
                    - - 0
                      - 0
                    - - 0
                      - 1
                    - - 1
                      - 0
                    - - 1
                      - 1
                    labels:
                    - false
                    - true
                    - true
                    - false
                  max_epochs: 100
              kernel:
                summary: Separates XOR in the dual form
                value:
                  dataset:
                    features:
                    - - 0
                      - 0
                    - - 0
                      - 1
                    - - 1
                      - 0
                    - - 1
                      - 1
                    labels:
                    - false
                    - true
                    - true
                    - false
                  algorithm: dual
                  kernel:
                    type: polynomial
      summary: Start a run
      tags:
      - runs
      operationId: train
      x-roles:
      - write
      - admin
  /v1/runs/{run_id}/cancel:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Cancel a run
      description: 'It keeps its weights and trace as of the last checkpoint, and still gets its verdict.

        A run that has ended stays as it is.'
      tags:
      - runs
      operationId: cancel_run
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sweeps:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '202':
          description: The sweep is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sweep'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: The sweep has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sweep'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SweepRequest'
      summary: Start a sweep
      description: 'Without a grid it goes in rounds, from straight lines to curves, optional columns,
        pairs and a

        kernel. Only the best run keeps a trace. A candidate that cannot run fails alone, and the

        request is refused only if none can. Candidates that differ only in `cost` start from each

        other''s weights, so their scores can differ a little from those of lone runs.'
      tags:
      - sweeps
      operationId: create_sweep
      x-roles:
      - write
      - admin
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: dataset_id
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SweepPage'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List sweeps, newest first, without their candidates
      tags:
      - sweeps
      operationId: list_sweeps
      x-roles:
      - read
      - write
      - admin
  /v1/sweeps/{sweep_id}:
    get:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sweep'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a sweep
      tags:
      - sweeps
      operationId: get_sweep
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: sweep_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete a sweep
      description: A pending one is stopped. Its best run stays.
      tags:
      - sweeps
      operationId: delete_sweep
      x-roles:
      - write
      - admin
  /v1/sweeps/{sweep_id}/cancel:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sweep'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Cancel a sweep
      description: 'It keeps the figures of the candidates that are done, and chooses no best run. If
        it has one

        already, that is cancelled. A sweep that has ended stays as it is.'
      tags:
      - sweeps
      operationId: cancel_sweep
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: sweep_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/terms:
    get:
      parameters:
      - in: query
        name: classifier
        description: Give only the terms of the classifier with this positive label.
        schema:
          type: string
        required: false
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TermList'
        '202':
          description: They are being measured
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TermsProgress'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Give what each column, or pair of columns, adds to a run's scores
      description: 'A job measures them once, on up to 60,000 training rows. The request waits for it
        up to 20

        seconds, and then answers 202. Past 10 labels, the classifiers share 1,000 terms.'
      tags:
      - runs
      operationId: get_terms
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/trace:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 1000
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      - in: query
        name: every
        description: Keep the first and each n-th, before other filters.
        schema:
          type: integer
          default: 1
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: format
        description: All but `json` stream the whole range, whatever `limit` is.
        schema:
          type: string
          default: json
          enum:
          - json
          - ndjson
          - csv
          - parquet
        required: false
      - in: query
        name: from_step
        description: 0 is the start.
        schema:
          type: integer
          default: 1
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: to_step
        description: Inclusive.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: epoch
        description: Only the steps of this epoch.
        schema:
          type: integer
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: row
        description: Only the steps on this row.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: include
        description: Figures that are computed when read.
        schema:
          type: array
          items:
            type: string
            enum:
            - theorem
            - loss
        required: false
        explode: true
        style: form
      - in: query
        name: features
        description: Give only these features' weights, at any width.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StepPage'
              example:
                total_steps: 7
                steps:
                - step: 3
                  epoch: 2
                  row: 2
                  label: -1
                  score: 4
                  weights:
                  - 1
                  - 1
                  bias: -1
                next: '4'
                complete: true
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
            text/csv:
              schema:
                type: string
            application/x-ndjson:
              schema:
                type: string
        '202':
          description: The theorem waits for this bound
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bound'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Read steps
      description: 'A trace can be tailed: until `complete`, `next` stays non-null for an open range.

        A download has the range as it stood when the request began, with a column `w_<feature>` for

        each weight. In CSV, text that a spreadsheet would take for a formula gets a leading `''`. With
        a

        solver, each iteration is a step whose `row`, `label` and `score` are null.


        `include=loss` costs a pass over the rows for each step, and gives null for a streamed run.

        `include=theorem` waits for the bound as long as `Prefer: wait` says, or else 5 seconds, and

        then answers 202.'
      tags:
      - traces
      operationId: get_trace
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/epochs:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 1000
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      - in: query
        name: every
        description: Keep the first and each n-th, before other filters.
        schema:
          type: integer
          default: 1
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: format
        description: All but `json` stream the whole range, whatever `limit` is.
        schema:
          type: string
          default: json
          enum:
          - json
          - ndjson
          - csv
          - parquet
        required: false
      - in: query
        name: from_epoch
        schema:
          type: integer
          default: 1
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: to_epoch
        description: Inclusive.
        schema:
          type: integer
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: include
        description: Figures that are computed when read.
        schema:
          type: array
          items:
            type: string
            enum:
            - loss
        required: false
        explode: true
        style: form
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EpochPage'
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
            text/csv:
              schema:
                type: string
            application/x-ndjson:
              schema:
                type: string
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Read epochs
      tags:
      - traces
      operationId: get_epochs
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/weights:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 1000
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      - in: query
        name: step
        description: By default, the run's predictor.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: heaviest
        description: Give the largest first, whatever their sign.
        schema:
          type: boolean
          default: false
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WeightPage'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Page through the non-zero weights, with their feature names
      tags:
      - traces
      operationId: get_weights
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/features:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 10000
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FeaturePage'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Page through the names of the encoded features, in the order of the weights
      tags:
      - traces
      operationId: get_features
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/rows:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 1000
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      - in: query
        name: every
        description: Keep row 0 and each n-th after it.
        schema:
          type: integer
          default: 1
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: row
        description: Only these rows. Repeat it for several.
        schema:
          type: array
          items:
            type: integer
            minimum: 0
            maximum: 9007199254740992
        required: false
        explode: true
        style: form
      - in: query
        name: features
        description: Give only these features, at any width.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: step
        description: Add each row's score at this step. Only this needs `classifier`.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EncodedRowPage'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Page through the training rows, in the units of the weights
      description: They are filled in, one-hot encoded and standardized as the run had them.
      tags:
      - traces
      operationId: get_encoded_rows
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/updates:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UpdatesPage'
        '202':
          description: They are still being counted. Ask again.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UpdatesProgress'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Page through the rows that a run corrected, the most corrected first
      description: A job counts them once, for up to 10 minutes at a time. Asking again takes it up.
      tags:
      - traces
      operationId: get_updates
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      parameters:
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Stop counting a run's corrections, and forget the count
      tags:
      - traces
      operationId: forget_updates
      x-roles:
      - write
      - admin
  /v1/runs/{run_id}/trace/materialize:
    post:
      parameters:
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '202':
          description: The work is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Materialization'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: The work has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Materialization'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MaterializeRequest'
            examples:
              every other step:
                value:
                  from_step: 0
                  to_step: 100
                  every: 2
      summary: Write a range of steps into `trace_steps`
      description: Asking for the same steps again gives the same job, and takes it up again if it has
        failed.
      tags:
      - materializations
      operationId: materialize_trace
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/materializations/{materialization_id}:
    get:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Materialization'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get the state of a materialization
      tags:
      - materializations
      operationId: get_materialization
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: materialization_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/datasets/{dataset_id}/bound:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '202':
          description: The search is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bound'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: The search has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bound'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DatasetBoundRequest'
            examples:
              best:
                summary: The best margin
                value: {}
              reference:
                summary: A known separator
                value:
                  reference:
                    weights:
                    - 1
                    - 1
                    bias: -3
      summary: Get a dataset's bound, without training
      tags:
      - bounds
      operationId: bound_dataset
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/bound:
    get:
      parameters:
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '202':
          description: The search is pending
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bound'
        '200':
          description: The search has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bound'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a run's bound, and whether its updates keep to it
      tags:
      - bounds
      operationId: get_run_bound
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
    post:
      parameters:
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '202':
          description: The search is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bound'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: The search has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bound'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RunBoundRequest'
            examples:
              best:
                summary: The best margin
                value: {}
              reference:
                summary: A known separator
                value:
                  reference:
                    weights:
                    - 1
                    - 1
                    bias: -3
      summary: Get a run's bound for a known separator
      tags:
      - bounds
      operationId: bound_run
      x-roles:
      - write
      - admin
  /v1/bounds/{bound_id}:
    get:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bound'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a stored bound
      description: 'There is one search for each dataset, label, `fit_bias`, scaling and kernel. A verdict
        shows as

        soon as it is proved. While the bound is still `running`, the best margin lies between `margin`

        and `margin_upper`. A search that ran out of time is repeated once the server allows more.'
      tags:
      - bounds
      operationId: get_bound
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: bound_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/predict:
    post:
      parameters:
      - in: query
        name: format
        description: By default, it is told from the content.
        schema:
          type: string
          enum:
          - csv
          - libsvm
          - arff
          - xlsx
          - json
          - jsonl
          - npz
          - parquet
        required: false
      - in: query
        name: header
        description: Whether the first row names the columns.
        schema:
          type: boolean
        required: false
      - in: query
        name: delimiter
        description: One character, `tab`, or `whitespace` for runs of it.
        schema:
          type: string
        required: false
      - in: query
        name: decimal
        description: The decimal mark.
        schema:
          type: string
          enum:
          - .
          - ','
        required: false
      - in: query
        name: encoding
        description: The character set, if it is not UTF-8. It is never guessed.
        schema:
          type: string
        required: false
      - in: query
        name: sheet
        description: The sheet of a workbook. By default, the first visible one that holds a table.
        schema:
          type: string
        required: false
      - in: query
        name: missing_values
        description: The spellings of a missing cell, in place of the usual ones such as NA. If it is
          empty, only an empty cell is missing. A number matches however it is written. Rows to predict
          take those of the training file, unless others are given.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: skip_lines
        description: Lines above the table.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: index_base
        description: The index of the first feature in a LIBSVM file.
        schema:
          type: integer
          enum:
          - 0
          - 1
        required: false
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      - in: query
        name: id_column
        description: The column that names each row. By default the training file's, or else one with
          a name such as `id`. If it is empty, the rows have no ids.
        schema:
          type: string
        required: false
      - in: query
        name: label_index
        description: 'In a file that is matched by position: the label''s.'
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: drop
        description: 'In such a file: other columns to leave out. Names, or positions from 0.'
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: missing
        description: 'For a file or an array: `reject` refuses a missing number even if the run takes
          gaps.'
        schema:
          type: string
          enum:
          - mean
          - reject
        required: false
      - in: query
        name: strict
        description: Refuse the rows that would get a warning. A prediction's 422 lists up to 100 in `rows`.
        schema:
          type: boolean
        required: false
      - in: query
        name: top
        description: Give only this many of each row's likeliest labels.
        schema:
          type: integer
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: min_probability
        description: 'Say which rows are `unsure`: those whose label is less probable.'
        schema:
          type: number
          minimum: 0.0
          maximum: 1.0
        required: false
      - in: query
        name: step
        description: Use this step's weights.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: output
        description: 'With `Accept: application/x-npy`, the array to send; by default, labels. Those keep
          their type if one holds them all, and are otherwise text. The others have a row for each row,
          and a distance that does not exist is NaN.'
        schema:
          type: string
          enum:
          - labels
          - scores
          - distances
          - probabilities
        required: false
      - in: query
        name: include
        description: More to answer with, in JSON.
        schema:
          type: array
          items:
            type: string
            enum:
            - contributions
        required: false
        explode: true
        style: form
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Predictions'
              example:
                labels:
                - 1
                - -1
                scores:
                - - 5
                - - -2
                distances:
                - - 3.5355
                - - -1.4142
                warnings: []
            application/x-npy:
              schema:
                type: string
                format: binary
            text/csv:
              schema:
                type: string
          headers:
            Novikoff-Warnings:
              description: With CSV or .npy, the first `warnings` as a JSON array, if there are any.
              schema:
                type: string
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '411':
          $ref: '#/components/responses/LENGTH_REQUIRED'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Predict with a run
      description: 'Send rows as JSON, as a .npy array, or as a file like the one that it was trained
        on.

        A run predicts as soon as it is trained, even while it awaits its verdict. A cancelled run

        predicts from its last checkpoint, and a failed one cannot predict.


        An array is rows × columns of numbers, booleans or text, in which NaN is a missing cell. In an

        array of labels, a rest of several is "", or "(rest)" if that is a label. CSV has each row''s
        id,

        label and probabilities, or else its scores. An answer of very many scores is computed while it

        is sent, but any refusal comes before it begins.'
      tags:
      - predictions
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PredictRequest'
            examples:
              by position:
                value:
                  features:
                  - - 4
                    - 4
                  - - 0
                    - 1
              by name, at a step:
                value:
                  features:
                  - x0: 4
                    x1: 4
                  step: 3
          text/csv:
            schema:
              type: string
            example: 'x1,x2,label

              3,3,1

              4,3,1

              1,1,-1

              '
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
              required:
              - file
          application/x-npy:
            schema:
              type: string
              format: binary
      operationId: predict
      x-roles:
      - predict
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/models:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelPage'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List models by name, each at its current version
      tags:
      - models
      operationId: list_models
      x-roles:
      - read
      - write
      - admin
  /v1/models/{name}:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelVersion'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a model's current version
      tags:
      - models
      operationId: get_model
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete a name, with its history, its guard and its counters
      description: Its runs stay. Its pending feedback fails.
      tags:
      - models
      operationId: delete_model
      x-roles:
      - write
      - admin
    put:
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelVersion'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PointRequest'
      summary: Point a name at a run, as a new version
      description: 'A name is 1 to 128 ASCII letters, digits, dots, hyphens and underscores, and starts
        with a

        letter or a digit. If it points at that run already, nothing changes. Unless `force` is true,
        a

        run is refused if it has other columns or labels, or has them in another order, if it is worse

        on the guard''s dataset, or if the guard has held it back.


        A held run publishes its batch of feedback. If the model has learned other feedback since, the

        request waits while the batch is learned on top of that, and the version has that newer run.'
      tags:
      - models
      operationId: put_model
      x-roles:
      - write
      - admin
  /v1/models/{name}/history:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VersionPage'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List a model's versions, newest first
      tags:
      - models
      operationId: get_model_history
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
  /v1/models/{name}/rollback:
    post:
      parameters:
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelVersion'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RollbackRequest'
      summary: Point a name at an earlier version's run, as a new version
      description: 'Neither a guard nor other columns or labels stand in its way. A second rollback undoes
        the

        first, so send an `Idempotency-Key` if you might retry.'
      tags:
      - models
      operationId: roll_back_model
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
  /v1/models/{name}/predict:
    post:
      parameters:
      - in: query
        name: format
        description: By default, it is told from the content.
        schema:
          type: string
          enum:
          - csv
          - libsvm
          - arff
          - xlsx
          - json
          - jsonl
          - npz
          - parquet
        required: false
      - in: query
        name: header
        description: Whether the first row names the columns.
        schema:
          type: boolean
        required: false
      - in: query
        name: delimiter
        description: One character, `tab`, or `whitespace` for runs of it.
        schema:
          type: string
        required: false
      - in: query
        name: decimal
        description: The decimal mark.
        schema:
          type: string
          enum:
          - .
          - ','
        required: false
      - in: query
        name: encoding
        description: The character set, if it is not UTF-8. It is never guessed.
        schema:
          type: string
        required: false
      - in: query
        name: sheet
        description: The sheet of a workbook. By default, the first visible one that holds a table.
        schema:
          type: string
        required: false
      - in: query
        name: missing_values
        description: The spellings of a missing cell, in place of the usual ones such as NA. If it is
          empty, only an empty cell is missing. A number matches however it is written. Rows to predict
          take those of the training file, unless others are given.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: skip_lines
        description: Lines above the table.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: index_base
        description: The index of the first feature in a LIBSVM file.
        schema:
          type: integer
          enum:
          - 0
          - 1
        required: false
      - in: query
        name: classifier
        description: Its positive label. Needed only where a run has several.
        schema:
          type: string
        required: false
      - in: query
        name: id_column
        description: The column that names each row. By default the training file's, or else one with
          a name such as `id`. If it is empty, the rows have no ids.
        schema:
          type: string
        required: false
      - in: query
        name: label_index
        description: 'In a file that is matched by position: the label''s.'
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: drop
        description: 'In such a file: other columns to leave out. Names, or positions from 0.'
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: missing
        description: 'For a file or an array: `reject` refuses a missing number even if the run takes
          gaps.'
        schema:
          type: string
          enum:
          - mean
          - reject
        required: false
      - in: query
        name: strict
        description: Refuse the rows that would get a warning. A prediction's 422 lists up to 100 in `rows`.
        schema:
          type: boolean
        required: false
      - in: query
        name: top
        description: Give only this many of each row's likeliest labels.
        schema:
          type: integer
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: min_probability
        description: 'Say which rows are `unsure`: those whose label is less probable.'
        schema:
          type: number
          minimum: 0.0
          maximum: 1.0
        required: false
      - in: query
        name: step
        description: Use this step's weights.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: output
        description: 'With `Accept: application/x-npy`, the array to send; by default, labels. Those keep
          their type if one holds them all, and are otherwise text. The others have a row for each row,
          and a distance that does not exist is NaN.'
        schema:
          type: string
          enum:
          - labels
          - scores
          - distances
          - probabilities
        required: false
      - in: query
        name: include
        description: More to answer with, in JSON.
        schema:
          type: array
          items:
            type: string
            enum:
            - contributions
        required: false
        explode: true
        style: form
      - in: query
        name: version
        description: By default, the current one.
        schema:
          type: integer
          minimum: 1
          maximum: 9007199254740992
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NamedPredictions'
            application/x-npy:
              schema:
                type: string
                format: binary
            text/csv:
              schema:
                type: string
          headers:
            Novikoff-Model-Version:
              description: As `version`.
              schema:
                type: integer
            Novikoff-Warnings:
              description: With CSV or .npy, the first `warnings` as a JSON array, if there are any.
              schema:
                type: string
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '411':
          $ref: '#/components/responses/LENGTH_REQUIRED'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Predict with the run that a name points at
      description: 'It takes and gives what a run''s own route does. The API process that made a switch
        shows it at

        once, and the others within half a second. An answer always comes from the version it names.'
      tags:
      - models
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PredictRequest'
            examples:
              by position:
                value:
                  features:
                  - - 4
                    - 4
                  - - 0
                    - 1
              by name, at a step:
                value:
                  features:
                  - x0: 4
                    x1: 4
                  step: 3
          text/csv:
            schema:
              type: string
            example: 'x1,x2,label

              3,3,1

              4,3,1

              1,1,-1

              '
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
              required:
              - file
          application/x-npy:
            schema:
              type: string
              format: binary
      operationId: predict_by_name
      x-roles:
      - predict
      - read
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
  /v2:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServerMetadata'
        default:
          description: Any error
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      summary: Describe the server
      tags:
      - inference
      operationId: get_server_metadata
      x-roles:
      - predict
      - read
      - write
      - admin
  /v2/health/live:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServerLive'
        default:
          description: Any error
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      summary: Say that the process answers
      tags:
      - inference
      operationId: get_server_live
      security: []
  /v2/health/ready:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServerReady'
        default:
          description: Any error
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      summary: Say that the database answers, and has the current schema
      tags:
      - inference
      operationId: get_server_ready
      security: []
  /v2/models/{name}:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelMetadata'
        default:
          description: Any error
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      summary: Describe a model's tensors and columns
      tags:
      - inference
      operationId: get_model_metadata
      x-roles:
      - predict
      - read
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
  /v2/models/{name}/versions/{version}:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelMetadata'
        default:
          description: Any error
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      summary: Describe a model's tensors and columns
      tags:
      - inference
      operationId: get_version_metadata
      x-roles:
      - predict
      - read
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: version
      required: true
      schema:
        type: string
        minLength: 1
  /v2/models/{name}/ready:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelReady'
        default:
          description: Any error
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      summary: Say that a model can infer
      tags:
      - inference
      operationId: get_model_ready
      x-roles:
      - predict
      - read
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
  /v2/models/{name}/versions/{version}/ready:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelReady'
        default:
          description: Any error
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      summary: Say that a model can infer
      tags:
      - inference
      operationId: get_version_ready
      x-roles:
      - predict
      - read
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: version
      required: true
      schema:
        type: string
        minLength: 1
  /v2/models/{name}/infer:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferResponse'
        default:
          description: Any error
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      summary: Infer with a model
      description: 'Tensors may also be sent and asked for in binary, as the extension `binary_tensor_data`
        has it.

        A missing cell is then NaN, or "" among `BYTES`. Compressed requests, shared memory and the

        classification extension are refused. What `/v1` answers with 422 gets 400 here.'
      tags:
      - inference
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InferRequest'
            example:
              inputs:
              - name: features
                shape:
                - 1
                - 2
                datatype: FP64
                data:
                - 4
                - 4
      operationId: infer
      x-roles:
      - predict
      - read
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
  /v2/models/{name}/versions/{version}/infer:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferResponse'
        default:
          description: Any error
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceError'
      summary: Infer with a model
      description: 'Tensors may also be sent and asked for in binary, as the extension `binary_tensor_data`
        has it.

        A missing cell is then NaN, or "" among `BYTES`. Compressed requests, shared memory and the

        classification extension are refused. What `/v1` answers with 422 gets 400 here.'
      tags:
      - inference
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InferRequest'
            example:
              inputs:
              - name: features
                shape:
                - 1
                - 2
                datatype: FP64
                data:
                - 4
                - 4
      operationId: infer_with_version
      x-roles:
      - predict
      - read
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: version
      required: true
      schema:
        type: string
        minLength: 1
  /v1/models/{name}/drift:
    get:
      parameters:
      - in: query
        name: version
        description: By default, the current one.
        schema:
          type: integer
          minimum: 1
          maximum: 9007199254740992
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelDrift'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Say which columns of a model's recent traffic have drifted
      description: 'That is about the last 10,000 rows that one version answered, in any process, within
        a week.

        A row that comes far more often than training explains, as a health probe does, counts only as

        often as it explains. Calls that were refused, or named a `step` or a `classifier`, are left

        out, and of a very large call only a sample counts. A column stays drifted until it is well

        back, so that a wobble makes no second event.'
      tags:
      - drift
      operationId: get_model_drift
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
  /v1/models/{name}/guard:
    put:
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewGuard'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GuardRequest'
      summary: Set what a model's new versions are judged by
      description: 'An empty object gives the guard that every model starts with. From here on, feedback
        is held

        against the current version, and no longer against earlier ones.


        Whatever the metric, a batch is held if it has a wild number, or if the log loss rises by about

        `max_drop` plus a tenth of that of guessing by the labels'' shares. On the known rows it is also

        held if a label''s recall falls by `max_drop` plus 0.08, unless its precision makes up for that.

        A dataset watches no single label, so choose `balanced_accuracy` for that. It is refused if the

        model was trained on over a third of its rows.'
      tags:
      - models
      operationId: put_guard
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Guard'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a model's guard
      description: Every model has one, unless it has been deleted.
      tags:
      - models
      operationId: get_guard
      x-roles:
      - read
      - write
      - admin
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Leave a model without any guard
      description: All its feedback is then published, whatever it does to the model.
      tags:
      - models
      operationId: delete_guard
      x-roles:
      - write
      - admin
  /v1/models/{name}/feedback:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '202':
          description: The feedback is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feedback'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: The feedback has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feedback'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FeedbackRequest'
      summary: Send a model rows with their right labels
      description: 'They are stored before the answer, and learned in order, exactly once. The model''s
        guard holds

        them back if they would make it worse. Batches that wait together share a version, and if they

        are held, each is tried by itself. A batch that fails keeps its rows, for a retry.


        The new run trains from the start, on the current version''s rows and these, with its parameters

        and tags. New rows get the mean weight. A perceptron that predicted with its last weights now

        shuffles and keeps its best epoch, and a soft margin takes the solver `newton` if it can. Folds

        replace a held-out fraction, except with `patience`, where that share is not learned.'
      tags:
      - feedback
      operationId: create_feedback
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: status
        schema:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        required: false
      - in: query
        name: outcome
        schema:
          type: string
          enum:
          - published
          - held
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FeedbackPage'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List a model's feedback, newest first
      tags:
      - feedback
      operationId: list_feedback
      x-roles:
      - read
      - write
      - admin
  /v1/feedback/{feedback_id}:
    get:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feedback'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a batch of feedback
      tags:
      - feedback
      operationId: get_feedback
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: feedback_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete a batch
      description: A pending one is not learned. What a model has learned from it stays.
      tags:
      - feedback
      operationId: delete_feedback
      x-roles:
      - write
      - admin
  /v1/feedback/{feedback_id}/publish:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '202':
          description: The feedback is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feedback'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: The feedback has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feedback'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Publish a held batch, whatever the guard says
      description: 'If the model has changed since, the batch is learned again on top of the current version,
        so

        nothing that was learned meanwhile is lost. A published batch stays as it is.'
      tags:
      - feedback
      operationId: publish_feedback
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: feedback_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/feedback/{feedback_id}/retry:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '202':
          description: The feedback is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feedback'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: The feedback has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feedback'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Queue a held, failed or cancelled batch again
      description: 'It is learned on top of the current version, and judged by the guard as that is now.
        A pending

        or published batch stays as it is.'
      tags:
      - feedback
      operationId: retry_feedback
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: feedback_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/feedback/{feedback_id}/cancel:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feedback'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Keep a pending batch from being learned
      description: One that has ended stays as it is.
      tags:
      - feedback
      operationId: cancel_feedback
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: feedback_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/evaluate:
    post:
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '202':
          description: It is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EvaluationJob'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: OK
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evaluation'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluateRequest'
      summary: Evaluate a run on a dataset
      description: 'Its rows are encoded as in training. A row whose label the run never saw is mispredicted,

        unless the run takes one label against a rest of several. The request waits for the

        figures, unless it has `Prefer: respond-async`. Asking again gives the same evaluation.


        Columns are matched by name if both datasets have names, and labels also in another letter case.

        If time runs out, the answer is 422, and asking again goes on from the rows that are done. If
        no

        worker is alive, it is 503. An evaluation from an earlier release lacks the newer figures:

        delete it and ask again.'
      tags:
      - evaluations
      parameters:
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 while pending, after any `wait=N`.'
        schema:
          type: string
        example: wait=30
      operationId: evaluate
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/evaluations:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EvaluationPage'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List a run's evaluations, newest first
      tags:
      - evaluations
      operationId: list_evaluations
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/evaluations/{evaluation_id}:
    get:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EvaluationJob'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get an evaluation
      tags:
      - evaluations
      operationId: get_evaluation
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: evaluation_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete an evaluation
      description: A pending one is stopped.
      tags:
      - evaluations
      operationId: delete_evaluation
      x-roles:
      - write
      - admin
  /v1/evaluations/{evaluation_id}/cancel:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EvaluationJob'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Cancel an evaluation
      description: One that has ended stays as it is.
      tags:
      - evaluations
      operationId: cancel_evaluation
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: evaluation_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/scorings:
    post:
      parameters:
      - in: query
        name: format
        description: By default, it is told from the content.
        schema:
          type: string
          enum:
          - csv
          - libsvm
          - arff
          - xlsx
          - json
          - jsonl
          - npz
          - parquet
        required: false
      - in: query
        name: header
        description: Whether the first row names the columns.
        schema:
          type: boolean
        required: false
      - in: query
        name: delimiter
        description: One character, `tab`, or `whitespace` for runs of it.
        schema:
          type: string
        required: false
      - in: query
        name: decimal
        description: The decimal mark.
        schema:
          type: string
          enum:
          - .
          - ','
        required: false
      - in: query
        name: encoding
        description: The character set, if it is not UTF-8. It is never guessed.
        schema:
          type: string
        required: false
      - in: query
        name: sheet
        description: The sheet of a workbook. By default, the first visible one that holds a table.
        schema:
          type: string
        required: false
      - in: query
        name: missing_values
        description: The spellings of a missing cell, in place of the usual ones such as NA. If it is
          empty, only an empty cell is missing. A number matches however it is written. Rows to predict
          take those of the training file, unless others are given.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: skip_lines
        description: Lines above the table.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: index_base
        description: The index of the first feature in a LIBSVM file.
        schema:
          type: integer
          enum:
          - 0
          - 1
        required: false
      - in: query
        name: id_column
        description: The column that names each row. By default the training file's, or else one with
          a name such as `id`. If it is empty, the rows have no ids.
        schema:
          type: string
        required: false
      - in: query
        name: label_index
        description: 'In a file that is matched by position: the label''s.'
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: drop
        description: 'In such a file: other columns to leave out. Names, or positions from 0.'
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: missing
        description: 'For a file or an array: `reject` refuses a missing number even if the run takes
          gaps.'
        schema:
          type: string
          enum:
          - mean
          - reject
        required: false
      - in: query
        name: strict
        description: Refuse the rows that would get a warning. A prediction's 422 lists up to 100 in `rows`.
        schema:
          type: boolean
        required: false
      - in: query
        name: top
        description: Give only this many of each row's likeliest labels.
        schema:
          type: integer
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: min_probability
        description: 'Say which rows are `unsure`: those whose label is less probable.'
        schema:
          type: number
          minimum: 0.0
          maximum: 1.0
        required: false
      - in: query
        name: model
        description: The name of the model to score with.
        schema:
          type: string
        required: false
      - in: query
        name: run_id
        description: A run, in place of `model`.
        schema:
          type: string
        required: false
      - in: query
        name: version
        description: With `model`. By default, the current one.
        schema:
          type: integer
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: reasons
        description: How many reasons each row is to get.
        schema:
          type: integer
          minimum: 0
          maximum: 10
        required: false
      - in: query
        name: max_seconds
        description: How long it may work. By default, 3,600.
        schema:
          type: number
          maximum: 86400.0
          exclusiveMinimum: 0.0
        required: false
      - in: query
        name: name
        description: Any text to know it by. By default, the file's name.
        schema:
          type:
          - string
          - 'null'
          default: null
          maxLength: 1000
        required: false
      - in: query
        name: file_name
        description: For a file that is the body itself. Its ending hints at its format.
        schema:
          type:
          - string
          - 'null'
          default: null
          maxLength: 1000
        required: false
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '202':
          description: The scoring is pending
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scoring'
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
            Retry-After:
              description: Seconds until it is worth asking.
              schema:
                type: integer
        '200':
          description: The scoring has ended
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scoring'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '411':
          $ref: '#/components/responses/LENGTH_REQUIRED'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Score a file or a dataset
      description: 'Send a file, as the multipart part `file` or as the body itself, with `model` or `run_id`
        in

        the query. Or send JSON that names a dataset. A row that cannot be read gets its error, and the

        others are scored, so check `n_failed`. A large file goes quicker as the body than as a form.


        The file is deleted soon after the scoring ends. The rows stay, even if their run is deleted,

        until the scoring is deleted or pruned.'
      tags:
      - scorings
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScoringRequest'
          text/csv:
            schema:
              type: string
            example: 'x1,x2,label

              3,3,1

              4,3,1

              1,1,-1

              '
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
              required:
              - file
      operationId: create_scoring
      x-roles:
      - write
      - admin
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: model
        description: Only those that were asked of this model.
        schema:
          type: string
        required: false
      - in: query
        name: run_id
        description: Only those that this run scored.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScoringPage'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List scorings, newest first
      tags:
      - scorings
      operationId: list_scorings
      x-roles:
      - read
      - write
      - admin
  /v1/scorings/{scoring_id}:
    get:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scoring'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a scoring
      tags:
      - scorings
      operationId: get_scoring
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: scoring_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete a scoring, with its rows
      description: A pending one is stopped.
      tags:
      - scorings
      operationId: delete_scoring
      x-roles:
      - write
      - admin
  /v1/scorings/{scoring_id}/rows:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 1000
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: format
        description: '`csv` and `parquet` stream them all.'
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
          - parquet
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScoredRowPage'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Page through a scoring's rows, or download them
      description: They come in the order in which they were sent. The scoring must have succeeded.
      tags:
      - scorings
      operationId: get_scored_rows
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: scoring_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/scorings/{scoring_id}/cancel:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scoring'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Cancel a scoring
      description: One that has ended stays as it is.
      tags:
      - scorings
      operationId: cancel_scoring
      x-roles:
      - write
      - admin
    parameters:
    - in: path
      name: scoring_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/export:
    get:
      parameters:
      - in: query
        name: format
        schema:
          type: string
          default: json
          enum:
          - json
          - onnx
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ExportedModel'
            application/octet-stream:
              schema:
                type: string
                format: binary
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Export a run's model, with its preprocessing
      description: Both formats are in double precision. ONNX is refused for a run with text columns.
      tags:
      - exports
      operationId: export_run
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/runs/{run_id}/export/formats:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ExportFormats'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List the formats in which a run's model can be exported
      tags:
      - exports
      operationId: list_export_formats
      x-roles:
      - read
      - write
      - admin
    parameters:
    - in: path
      name: run_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/events:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: types
        description: Only these.
        schema:
          type: array
          items:
            type: string
            enum:
            - run.succeeded
            - run.failed
            - run.cancelled
            - sweep.succeeded
            - sweep.failed
            - sweep.cancelled
            - audit.succeeded
            - audit.failed
            - audit.cancelled
            - evaluation.succeeded
            - evaluation.failed
            - evaluation.cancelled
            - scoring.succeeded
            - scoring.failed
            - scoring.cancelled
            - feedback.published
            - feedback.held
            - feedback.failed
            - feedback.cancelled
            - model.switched
            - model.drifted
            - webhook.disabled
        required: false
        explode: true
        style: form
      - name: Prefer
        in: header
        description: '`wait=N` waits for the work to end, for up to 60 seconds.'
        schema:
          type: string
        example: wait=30
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EventPage'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Follow the events, oldest first
      description: 'With `Prefer: wait`, it answers as soon as there is one. If events after the cursor
        have been

        pruned, or the database has been restored, it answers 409 with a `cursor` to go on from, and

        the `reason` `pruned` or `unknown`. A batch of feedback has an event for each time that it ends.'
      tags:
      - events
      operationId: list_events
      x-roles:
      - read
      - write
      - admin
  /v1/webhooks:
    post:
      parameters:
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '201':
          description: Created
          headers:
            Location:
              description: Where to GET it.
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewWebhook'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WebhookRequest'
      summary: Have the events from now on sent to a URL, signed as Standard Webhooks
      description: 'They come one at a time and in order, with the event''s `id` as `webhook-id`. Any
        answer but a

        2xx within 20 seconds is a failure, and the later events wait. It is tried again after 1 second,

        then 2, and so on up to 4 hours, or after a `Retry-After` of up to a day. A 410, or 32 failures,

        disable the webhook, and retention then keeps no events for it. The secret is stored as it is,

        since signing needs it.'
      tags:
      - events
      operationId: create_webhook
      x-roles:
      - admin
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookPage'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List webhooks, newest first
      tags:
      - events
      operationId: list_webhooks
      x-roles:
      - admin
  /v1/webhooks/{webhook_id}:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a webhook
      tags:
      - events
      operationId: get_webhook
      x-roles:
      - admin
    parameters:
    - in: path
      name: webhook_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete a webhook, and its record of attempts
      tags:
      - events
      operationId: delete_webhook
      x-roles:
      - admin
  /v1/webhooks/{webhook_id}/enable:
    post:
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EnabledWebhook'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EnableRequest'
      summary: Have a webhook that is disabled, or that waits after a failure, tried again at once
      description: It goes on with the event that failed, unless you skip that.
      tags:
      - events
      operationId: enable_webhook
      x-roles:
      - admin
    parameters:
    - in: path
      name: webhook_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/webhooks/{webhook_id}/deliveries:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeliveryPage'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List a webhook's attempts, newest first
      tags:
      - events
      operationId: list_deliveries
      x-roles:
      - admin
    parameters:
    - in: path
      name: webhook_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/keys:
    post:
      parameters:
      - name: Idempotency-Key
        in: header
        description: 'Makes the request safe to repeat. A retry creates nothing, and is answered with
          what the first request created and `Idempotent-Replayed: true`. Another request with the same
          key is refused with 422, so repeat its query and body unchanged. A refused request does not
          use up its key, and a retry gets 404 if the thing has been deleted.'
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewKey'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KeyRequest'
      summary: Make a key
      description: 'From then on the server asks every caller for a key, if it did not before, and even
        once that

        key is revoked. So on a server that had none, the first must be an admin in `default`.'
      tags:
      - keys
      operationId: create_key
      x-roles:
      - admin
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/KeyPage'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List the stored keys that are not revoked, newest first
      tags:
      - keys
      operationId: list_keys
      x-roles:
      - admin
  /v1/whoami:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Caller'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Describe the key that this request came with
      tags:
      - keys
      operationId: get_caller
      x-roles:
      - metrics
      - predict
      - read
      - write
      - admin
  /v1/keys/{key_id}:
    delete:
      responses:
        '204':
          description: No Content
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Revoke a key
      description: Every process refuses it within 2 seconds, though a request that is under way goes
        on.
      tags:
      - keys
      operationId: revoke_key
      x-roles:
      - admin
    parameters:
    - in: path
      name: key_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/jobs:
    get:
      parameters:
      - in: query
        name: limit
        description: A page is also capped in bytes and in work, so it may be shorter.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cursor
        description: The `next` of the page before.
        schema:
          type: string
        required: false
      - in: query
        name: workspace
        description: Only this workspace's.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobPage'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List the work that is queued or running, newest first
      tags:
      - jobs
      operationId: list_jobs
      x-roles:
      - admin
  /v1/jobs/{job_id}/cancel:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The change is stored, but the server could not read its full answer
          content:
            application/vnd.novikoff.receipt+json:
              schema:
                $ref: '#/components/schemas/Receipt'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Cancel any work
      description: 'It is cancelled as by its own route. Work that has none, such as a bound, fails, and
        starts

        again when it is next asked for. Work that has ended stays as it is.'
      tags:
      - jobs
      operationId: cancel_job
      x-roles:
      - admin
    parameters:
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        minLength: 1
  /healthz:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Say that the process answers
      tags:
      - health
      operationId: get_health
      security: []
  /readyz:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Say that the database answers, and has the current schema
      tags:
      - health
      operationId: get_readiness
      security: []
  /metrics:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '200':
          description: Prometheus's format
          content:
            text/plain:
              schema:
                type: string
      summary: Get the totals of all API processes and workers
      description: 'It lists the models of the key''s workspace, and only in `default` the totals of the
        service.

        Counters lag by up to 2 seconds, and a process that ends may lose that much of its counts.

        `queue_depth` counts cheap jobs under `training`, and long ones under `verdicts`.

        `model_drift_distance` has up to 50 columns of a model, the drifted ones first.'
      tags:
      - metrics
      operationId: get_metrics
      x-roles:
      - metrics
      - read
      - write
      - admin
tags:
- name: datasets
  description: Labelled rows. A dataset's rows never change.
- name: revisions
  description: A dataset never changes, so fixing its rows makes a new one.
- name: audits
  description: The fewest rows that any hyperplane gets wrong, and the labels to check.
- name: runs
  description: A run trains a perceptron on a dataset, as a persistent job.
- name: sweeps
  description: A sweep tries many candidates on the same folds, and trains the best.
- name: traces
  description: The state after every update, replayed from the stored log.
- name: materializations
  description: Steps of any run as plain rows of the table `trace_steps`.
- name: bounds
  description: R²/γ² with a separator, or the rows that prove there is none.
- name: predictions
  description: Labels, scores and distances for new rows.
- name: models
  description: Names that point at runs, so that callers need not know a run's id.
- name: inference
  description: The Open Inference Protocol (KServe V2), over the named models.
- name: drift
  description: How the rows that a model is sent differ from those it was trained on.
- name: feedback
  description: Labelled rows from which a named model learns its next version.
- name: evaluations
  description: How well a run does on rows that it has not seen.
- name: scorings
  description: A model's answers for every row of a file or a dataset.
- name: exports
  description: Models that predict without this service.
- name: events
  description: What has happened, as a feed to follow or as calls to your own service.
- name: keys
  description: An admin manages its workspace's keys, and one in `default` all keys.
- name: jobs
  description: An admin sees its workspace's pending work, and one in `default` all.
- name: health
  description: For load balancers and orchestrators.
- name: metrics
  description: For Prometheus.
openapi: 3.1.0
components:
  schemas:
    Problem:
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
        detail:
          type: string
          description: The cause, the place and the way out.
      required:
      - detail
      - status
      - title
      - type
      additionalProperties: true
    PaginationMetadata:
      type: object
      properties:
        total:
          type: integer
          description: Total number of items.
        total_pages:
          type: integer
          description: Total number of pages.
        first_page:
          type: integer
          description: First available page number.
        last_page:
          type: integer
          description: Last available page number.
        page:
          type: integer
          description: Current page number.
        previous_page:
          type: integer
          description: Previous page number.
        next_page:
          type: integer
          description: Next page number.
      additionalProperties: false
    NewDataset:
      type: object
      properties:
        features:
          description: Rows, as arrays or as objects by column name. Strings and booleans are categories,
            and null is a missing cell. A column may not mix numbers and strings. A column that is named
            as ids is treated as in a file, but among arrays distinct ones stay a feature. Among objects,
            a column that equals `labels` is left out, unless that may be chance.
          type: array
          items:
            anyOf:
            - type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            - type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
        labels:
          description: 'One per row: all strings, all numbers or all booleans. No spellings are merged.'
          type: array
          items:
            type:
            - string
            - number
            - boolean
        feature_names:
          type:
          - array
          - 'null'
          default: null
          description: The columns' names, in order. Among objects, a column that is listed here is a
            feature.
          items:
            type: string
        row_weights:
          default: null
          description: One per row, finite and not negative.
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        text:
          type:
          - array
          - 'null'
          default: null
          description: Columns of free text, to be used as words.
          items:
            type: string
        weight_column:
          type:
          - string
          - 'null'
          default: null
          description: The column of each row's weight, which is finite and not negative. It is no feature.
            If it is empty, the weights of an ARFF file are left out.
        group_column:
          type:
          - string
          - 'null'
          default: null
          description: Rows that agree in this column stay on one side of every split. It is no feature.
            By default, a column of many ids that repeat. If it is empty, the rows have no groups.
        id_column:
          type:
          - string
          - 'null'
          default: null
          description: The column that names each row. It is no feature, and its ids need not be distinct.
            By default, one that is detected as ids. To store none, name that column in `drop`.
        name:
          type:
          - string
          - 'null'
          default: null
          maxLength: 1000
          description: Any text to know it by.
      required:
      - features
      - labels
      additionalProperties: false
    OptionalColumn:
      type: object
      properties:
        name:
          type: string
        kind:
          type: string
          enum:
          - date
          - text
          - category
      required:
      - kind
      - name
      additionalProperties: true
    Relabelling:
      type: object
      properties:
        row:
          type: integer
        label:
          type:
          - string
          - number
          - boolean
        previous_label:
          type:
          - string
          - number
          - boolean
      required:
      - label
      - previous_label
      - row
      additionalProperties: true
    AppendedDataset:
      type: object
      properties:
        dataset_id:
          type: string
        n_rows:
          type: integer
      required:
      - dataset_id
      - n_rows
      additionalProperties: true
    Changes:
      type: object
      properties:
        drop_rows:
          type: array
          items:
            type: integer
        relabel:
          type: array
          items:
            $ref: '#/components/schemas/Relabelling'
        append:
          type:
          - string
          - 'null'
          description: The dataset whose rows now come last, unless it was a list.
        appended_rows:
          type: integer
        appended:
          type: array
          description: The datasets of a list, in order.
          items:
            $ref: '#/components/schemas/AppendedDataset'
      required:
      - append
      - appended_rows
      - drop_rows
      - relabel
      additionalProperties: true
    LabelCount:
      type: object
      properties:
        label:
          type:
          - string
          - number
          - boolean
        count:
          type: integer
      required:
      - count
      - label
      additionalProperties: true
    Dataset:
      type: object
      properties:
        id:
          type: string
        name:
          type:
          - string
          - 'null'
        n_rows:
          type: integer
        n_features:
          type: integer
          description: The columns kept, before any one-hot encoding.
        feature_names:
          description: Unnamed features are x0, x1, and so on; past 10,000 of those, null.
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        categories:
          description: The values of each category column.
          type: object
          additionalProperties:
            type: array
            items:
              type: string
        text:
          type: array
          description: The columns that are used as words.
          items:
            type: string
        optional_columns:
          type: array
          description: What a run trains on only if `use` names it. One that is a feature too is then
            read as this kind.
          items:
            $ref: '#/components/schemas/OptionalColumn'
        has_weights:
          type: boolean
        has_groups:
          type: boolean
        has_ids:
          type: boolean
        parent_id:
          type:
          - string
          - 'null'
          description: 'For a revision: the dataset that it was made from.'
        changes:
          description: For a revision. Lists leave it out.
          anyOf:
          - $ref: '#/components/schemas/Changes'
          - type: 'null'
        sparse:
          type: boolean
        labels:
          type: array
          description: In sort order.
          items:
            $ref: '#/components/schemas/LabelCount'
        sha256:
          type: string
          description: Of the file, or the JSON object, as it was sent.
        detected:
          description: "What was decided about a file, under the options that override it, and:\n\n- `gzip`:\
            \ whether it was gzipped. `arrays`: those of an npz file that were read.\n- `n_columns`, `drop_indices`:\
            \ the file's width, and the positions of the columns that are optional\n  or left out.\n-\
            \ `group_is_detected`: the groups are ids that no option named. `ungrouped`: `group_column`\
            \ was\n  empty, so ids that repeat once datasets are appended do not become the groups.\n\
            - `respelled_labels`, `respelled_categories`: each spelling that was read as another, or as\
            \ missing\n  (null). A run reads the categories of new rows so too.\n- `missing_cells`: how\
            \ many stored cells are missing. `nan_is_missing`: whether NaN counted as one.\n- `decimal_is_known`:\
            \ whether the mark was given, or shown by the file.\n- `feedback_window`: how many rows a\
            \ model that learns from feedback may keep.\n- With `line_numbers`: `first_line` is that of\
            \ the first row, and `weightless_labels` have only rows\n  of weight 0. A sample has no value\
            \ in the columns `empty_indices`. A piece that was read `like` it\n  `is_like_sample`, and\
            \ if it has values there, is refused with those rows in `unsampled_lines`.\n  `counts` are\
            \ for `file_counts`, and `date_styles` say how each column writes its dates."
          type: object
          additionalProperties: true
        warnings:
          type: array
          items:
            type: string
        created_at:
          type: string
          format: date-time
      required:
      - categories
      - created_at
      - detected
      - feature_names
      - has_groups
      - has_ids
      - has_weights
      - id
      - labels
      - n_features
      - n_rows
      - name
      - optional_columns
      - parent_id
      - sha256
      - sparse
      - text
      - warnings
      additionalProperties: true
    Receipt:
      type: object
      properties:
        id:
          type:
          - string
          - 'null'
          description: Of what was made or changed. `Location` says where to GET it.
        status:
          type:
          - string
          - 'null'
          description: That of its work as the change was stored, if it has work.
        detail:
          type: string
      required:
      - detail
      - id
      - status
      additionalProperties: true
    DatasetPage:
      type: object
      properties:
        datasets:
          type: array
          items:
            $ref: '#/components/schemas/Dataset'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
        total:
          type: integer
          description: 'If asked for: how many match, on all pages.'
      required:
      - datasets
      - next
      additionalProperties: true
    DatasetChange:
      type: object
      properties:
        name:
          type:
          - string
          - 'null'
          maxLength: 1000
      required:
      - name
      additionalProperties: false
    Row:
      type: object
      properties:
        row:
          type: integer
        features:
          description: Null is a missing cell. A sparse row names its non-zero features.
          anyOf:
          - type: array
            items:
              type:
              - number
              - string
              - 'null'
          - type: object
            additionalProperties:
              type: number
        label:
          type:
          - string
          - number
          - boolean
        line:
          type:
          - integer
          - 'null'
          description: Its line in its file, or in a format without lines its record, from 1.
        optional:
          description: Its cells in the optional columns that are no features, as they were written.
          type: object
          additionalProperties:
            type:
            - string
            - 'null'
        id:
          type:
          - string
          - 'null'
          description: 'If the dataset has ids: what its file calls the row.'
        weight:
          type: number
        group:
          type: integer
          description: A number that follows from the group's name.
        group_name:
          type:
          - string
          - 'null'
          description: Its group as it was written, or null if it stands alone. Absent if the row was
            stored by a release before 0.3.0.
      required:
      - features
      - label
      - line
      - row
      additionalProperties: true
    RowPage:
      type: object
      properties:
        rows:
          type: array
          items:
            $ref: '#/components/schemas/Row'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - next
      - rows
      additionalProperties: true
    NewLabel:
      type: object
      properties:
        row:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        label:
          type:
          - string
          - number
          - boolean
      required:
      - label
      - row
      additionalProperties: false
    RevisionRequest:
      type: object
      properties:
        drop_rows:
          type: array
          items:
            type: integer
            minimum: 0
            maximum: 9007199254740992
        relabel:
          type: array
          items:
            $ref: '#/components/schemas/NewLabel'
        append:
          default: null
          description: A dataset with the same columns, whose rows are to come last, or a list of up to
            1,000 such datasets.
          anyOf:
          - type:
            - string
            - array
            items:
              type: string
          - type: 'null'
        name:
          type:
          - string
          - 'null'
          default: null
          maxLength: 1000
          description: Any text to know it by. By default, the parent's.
      additionalProperties: false
    AuditRequest:
      type: object
      properties:
        positive_label:
          default: null
          description: Take just this label against the rest. Of two labels, a sweep or a run with a threshold
            takes the rarer by default.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        fit_bias:
          type: boolean
          default: true
          description: If false, hyperplanes go through the origin.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 9223372036854775807
          description: For the folds and the searches.
        max_seconds:
          type: number
          default: 60.0
          maximum: 86400.0
          description: It improves for this long, unless the two ends meet sooner.
          exclusiveMinimum: 0.0
      additionalProperties: false
    SuspectCounts:
      type: object
      properties:
        n_rows:
          type: integer
          description: How many rows the audit's route `rows` lists.
        likely_mislabelled:
          type: integer
          description: 'Estimated: those with a suspicion of 0.5 or more.'
        overlapping:
          type: integer
          description: 'Estimated: the others that look as much like another label.'
        contradicted:
          type: integer
          description: 'Proved: those whose label most identical rows do not share.'
      required:
      - contradicted
      - likely_mislabelled
      - n_rows
      - overlapping
      additionalProperties: true
    Separator:
      type: object
      properties:
        weights:
          description: Null with a kernel.
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        bias:
          type: number
        rows:
          description: With a kernel, the rows xⱼ.
          anyOf:
          - type: array
            items:
              type: integer
          - type: 'null'
        coefficients:
          description: With a kernel, the cⱼ of Σ cⱼ·K(xⱼ, x).
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
      required:
      - bias
      - coefficients
      - rows
      - weights
      additionalProperties: true
    SharedWitness:
      type: object
      properties:
        rows:
          type: array
          items:
            type: integer
        ids:
          type: array
          description: 'If the dataset has ids: those of these rows.'
          items:
            type:
            - string
            - 'null'
        coefficients:
          description: λ ≥ 0 with Σλ = 1 and Σλz = 0. They are rounded. To check them exactly, solve for
            λ on these rows, which has one solution.
          type: array
          items:
            type: number
        share:
          type: number
          description: The shares of the witnesses that hold a row add up to at most 1.
      required:
      - coefficients
      - rows
      - share
      additionalProperties: true
    FewestRows:
      type: object
      properties:
        at_least:
          type: integer
          description: No hyperplane gets fewer rows wrong.
        at_most:
          type: integer
          description: The number of `rows`.
        rows:
          description: Without these, `separator` gets every row right. It allows for the new means that
            then fill gaps, but not for the new weights of words.
          type: array
          items:
            type: integer
        ids:
          type: array
          description: 'If the dataset has ids: those of these rows.'
          items:
            type:
            - string
            - 'null'
        separator:
          $ref: '#/components/schemas/Separator'
        witnesses:
          type: array
          description: No fewer than `at_least` rows hold one of each of these.
          items:
            $ref: '#/components/schemas/SharedWitness'
      required:
      - at_least
      - at_most
      - rows
      - separator
      - witnesses
      additionalProperties: true
    MistakeBound:
      type: object
      properties:
        per_epoch:
          type:
          - number
          - 'null'
          description: ((R + D)/γ)², for one epoch in any order.
        radius:
          type: number
          description: R, rounded up.
        margin:
          type: number
          description: γ.
        deviation:
          type: number
          description: D, the length of the shortfalls max(0, γ − y·score), rounded up.
        separator:
          description: Of unit length. Past 10,000 features, no weights.
          $ref: '#/components/schemas/Separator'
        epochs:
          type: integer
          description: 'For a run that it covers: k, its epochs so far.'
        bound:
          type:
          - number
          - 'null'
          description: ((R + √k·D)/γ)².
        holds:
          type: boolean
          description: Whether updates ≤ bound.
      required:
      - deviation
      - margin
      - per_epoch
      - radius
      - separator
      additionalProperties: true
    AuditedClassifier:
      type: object
      properties:
        positive_label:
          type:
          - string
          - number
          - boolean
        fewest_rows:
          description: Null until its turn has come.
          anyOf:
          - $ref: '#/components/schemas/FewestRows'
          - type: 'null'
        mistake_bound:
          anyOf:
          - $ref: '#/components/schemas/MistakeBound'
          - type: 'null'
      required:
      - fewest_rows
      - mistake_bound
      - positive_label
      additionalProperties: true
    Audit:
      type: object
      properties:
        id:
          type: string
        dataset_id:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        error:
          type:
          - string
          - 'null'
        fit_bias:
          type: boolean
        seed:
          type: integer
        max_seconds:
          type: number
        seconds:
          type: number
          description: How much of that time it has had.
        explanation:
          type:
          - string
          - 'null'
        suspects:
          description: Null until rows have been ranked.
          anyOf:
          - $ref: '#/components/schemas/SuspectCounts'
          - type: 'null'
        created_at:
          type: string
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
        classifiers:
          type: array
          description: What is proved so far.
          items:
            $ref: '#/components/schemas/AuditedClassifier'
      required:
      - classifiers
      - created_at
      - dataset_id
      - error
      - explanation
      - finished_at
      - fit_bias
      - id
      - max_seconds
      - seconds
      - seed
      - status
      - suspects
      additionalProperties: true
    AuditSummary:
      type: object
      properties:
        id:
          type: string
        dataset_id:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        error:
          type:
          - string
          - 'null'
        fit_bias:
          type: boolean
        seed:
          type: integer
        max_seconds:
          type: number
        seconds:
          type: number
          description: How much of that time it has had.
        explanation:
          type:
          - string
          - 'null'
        suspects:
          description: Null until rows have been ranked.
          anyOf:
          - $ref: '#/components/schemas/SuspectCounts'
          - type: 'null'
        created_at:
          type: string
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
      required:
      - created_at
      - dataset_id
      - error
      - explanation
      - finished_at
      - fit_bias
      - id
      - max_seconds
      - seconds
      - seed
      - status
      - suspects
      additionalProperties: true
    AuditPage:
      type: object
      properties:
        audits:
          type: array
          items:
            $ref: '#/components/schemas/AuditSummary'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - audits
      - next
      additionalProperties: true
    Suspect:
      type: object
      properties:
        row:
          type: integer
        line:
          type:
          - integer
          - 'null'
          description: Its line in the file.
        id:
          type:
          - string
          - 'null'
          description: 'If the dataset has ids: what its file calls the row.'
        label:
          type:
          - string
          - number
          - boolean
        suggested_label:
          description: The likeliest other one. Null is a rest of several.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        suspicion:
          type: number
          description: 'Estimated: the probability that the label is wrong. The row is judged without
            its copies and its group. If that leaves under three records of its label, it is not judged,
            and its reason says so.'
        reasons:
          type: array
          description: Each begins with `Proved` or `Estimated`.
          items:
            type: string
      required:
      - label
      - line
      - reasons
      - row
      - suggested_label
      - suspicion
      additionalProperties: true
    SuspectPage:
      type: object
      properties:
        rows:
          type: array
          items:
            $ref: '#/components/schemas/Suspect'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - next
      - rows
      additionalProperties: true
    Progress:
      type: object
      properties:
        epoch:
          type: integer
          description: Of the classifier that has come furthest.
        max_epochs:
          type: integer
        updates:
          type: integer
          description: Of all classifiers together.
      required:
      - epoch
      - max_epochs
      - updates
      additionalProperties: true
    Timings:
      type: object
      properties:
        train_seconds:
          type: number
        validation_seconds:
          type: number
          description: What its folds took beyond that.
        queue_seconds:
          type:
          - number
          - 'null'
        total_seconds:
          type:
          - number
          - 'null'
      required:
      - queue_seconds
      - total_seconds
      - train_seconds
      - validation_seconds
      additionalProperties: true
    Kernel:
      type: object
      properties:
        type:
          type: string
          enum:
          - linear
          - polynomial
          - rbf
        gamma:
          type: number
          description: For polynomial and rbf; 1 by default.
          exclusiveMinimum: 0.0
        coef0:
          type: number
          minimum: 0.0
          description: For polynomial; 1 by default.
        degree:
          type: integer
          minimum: 1
          maximum: 1000
          description: For polynomial; 2 by default.
      required:
      - type
      additionalProperties: false
    Validation:
      type: object
      properties:
        fraction:
          type: number
          maximum: 1.0
          description: Hold out this share of the rows.
          exclusiveMinimum: 0.0
        folds:
          type: integer
          minimum: 2
          maximum: 20
          description: Score every row out of fold. The run trains on all. Two labels need a row for each
            fold, and few groups make fewer folds.
        refit:
          type: boolean
          description: Measure a fit that holds out the fraction, but train the run on all rows.
        dataset_id:
          type: string
          description: Score the rows of this dataset.
        split:
          type: string
          enum:
          - stratified
          - last
          description: '`last` goes by row order, and trains on no later row: a fraction is the last rows,
            and 5 folds score the last 5 of 6 stretches. A group belongs to the stretch of its first row.
            By default stratified, which gives each part its share of each label.'
        copies:
          type: string
          enum:
          - auto
          - together
          - apart
          description: 'Whether identical rows stay on one side of a split. By default `auto`: true copies
            do, and rows that are identical by chance do not.'
      additionalProperties: false
    Costs:
      type: object
      properties:
        false_positive:
          type: number
          minimum: 1.0e-12
          maximum: 1000000000000.0
          description: Of answering the positive label for a row that lacks it.
        false_negative:
          type: number
          minimum: 1.0e-12
          maximum: 1000000000000.0
          description: Of missing a row that has it.
      required:
      - false_negative
      - false_positive
      additionalProperties: false
    Threshold:
      type: object
      properties:
        maximize:
          type: string
          enum:
          - f1
          - balanced_accuracy
        min_recall:
          type: number
          maximum: 1.0
          description: Find at least this share of the positive rows.
          exclusiveMinimum: 0.0
        min_precision:
          type: number
          maximum: 1.0
          description: Be right at least this often when saying yes. If no threshold is, the nearest is
            taken, and the explanation says so.
          exclusiveMinimum: 0.0
        probability:
          type: number
          maximum: 1.0
          description: Say yes above this probability.
          exclusiveMinimum: 0.0
        costs:
          description: Make the expected cost least.
          $ref: '#/components/schemas/Costs'
      additionalProperties: false
    SummaryParams:
      type: object
      properties:
        algorithm:
          type: string
        learning_rate:
          type:
          - number
          - 'null'
        fit_bias:
          type: boolean
        max_epochs:
          type: integer
        max_seconds:
          type: number
        positive_label:
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        order:
          type: string
        seed:
          type: integer
        kernel:
          $ref: '#/components/schemas/Kernel'
        landmarks:
          type:
          - integer
          - 'null'
        curves:
          type: boolean
        pairs:
          type: integer
        monotone:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        use:
          type:
          - array
          - 'null'
          items:
            type: string
        word_pair_weight:
          type: number
        predictor:
          type: string
        standardize:
          type: boolean
        tolerance:
          type:
          - number
          - 'null'
        cost:
          type:
          - number
          - 'null'
        solver:
          type:
          - string
          - 'null'
        class_weight:
          anyOf:
          - anyOf:
            - type: string
              enum:
              - balanced
            - type: object
              additionalProperties:
                type: number
                exclusiveMinimum: 0
          - type: 'null'
        validation:
          anyOf:
          - $ref: '#/components/schemas/Validation'
          - type: 'null'
        patience:
          type:
          - integer
          - 'null'
        threshold:
          anyOf:
          - $ref: '#/components/schemas/Threshold'
          - type: 'null'
        continue_from:
          type:
          - string
          - 'null'
      required:
      - algorithm
      - class_weight
      - continue_from
      - cost
      - curves
      - fit_bias
      - kernel
      - landmarks
      - learning_rate
      - max_epochs
      - max_seconds
      - monotone
      - order
      - pairs
      - patience
      - positive_label
      - predictor
      - seed
      - solver
      - standardize
      - threshold
      - tolerance
      - use
      - validation
      - word_pair_weight
      additionalProperties: true
    LabelRates:
      type: object
      properties:
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        count:
          description: The rows that have it, each counted by its weight.
          type: number
        precision:
          type:
          - number
          - 'null'
          description: Null if it is never predicted.
        recall:
          type:
          - number
          - 'null'
          description: Null if no row has it.
        f1:
          type:
          - number
          - 'null'
          description: Null if both are.
      required:
      - count
      - f1
      - label
      - precision
      - recall
      additionalProperties: true
    ChosenThreshold:
      type: object
      properties:
        probability:
          type: number
          description: The positive label is answered above this probability.
        score:
          type: number
          description: The same, as a score.
        precision:
          type:
          - number
          - 'null'
          description: On the held-out rows. Null if none is answered so.
        recall:
          type:
          - number
          - 'null'
        cost:
          type: number
          description: 'With `costs`: the mean cost of a row.'
        cost_interval:
          description: Its 95% interval on new rows.
          type: array
          items:
            type: number
        baseline_cost:
          type: number
          description: That of the cheaper of always saying yes and always no.
      required:
      - precision
      - probability
      - recall
      - score
      additionalProperties: true
    ValidationSummary:
      type: object
      properties:
        accuracy:
          type: number
        accuracy_interval:
          description: The 95% interval of the accuracy on new rows.
          type: array
          items:
            type: number
        baseline_accuracy:
          type: number
          description: Of always answering the commonest label of these rows.
        balanced_accuracy:
          type: number
          description: The mean recall of the labels that these rows have.
        positive_label:
          description: What the next three are about. Null with several classifiers.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        f1:
          type:
          - number
          - 'null'
          description: Of the positive label, or with several classifiers their mean.
        roc_auc:
          type:
          - number
          - 'null'
          description: Likewise. Null unless rows lie on both sides.
        average_precision:
          type:
          - number
          - 'null'
          description: Likewise.
        log_loss:
          type:
          - number
          - 'null'
          description: Null for a run that has no probabilities.
        labels:
          type: array
          description: In sort order. Null, first, is a rest of several.
          items:
            anyOf:
            - type:
              - string
              - number
              - boolean
            - type: 'null'
        confusion:
          description: '[i][j] counts the rows of labels[i] that are predicted as labels[j], each by its
            weight.'
          type: array
          items:
            type: array
            items:
              type: number
        per_label:
          type: array
          items:
            $ref: '#/components/schemas/LabelRates'
        copies:
          type: string
          enum:
          - auto
          - together
          - apart
          description: Whether most identical rows counted as one record.
        n_rows:
          type: integer
          description: The rows that were scored by weights that had not seen them.
        precisions:
          type: array
          description: For each classifier, its precision where its recall first reaches 2%, 4% and so
            on.
          items:
            type: array
            items:
              type: number
        threshold:
          description: Null where the run answers the more probable label. The figures count it in.
          anyOf:
          - $ref: '#/components/schemas/ChosenThreshold'
          - type: 'null'
      required:
      - accuracy
      - accuracy_interval
      - average_precision
      - balanced_accuracy
      - baseline_accuracy
      - confusion
      - f1
      - labels
      - log_loss
      - n_rows
      - per_label
      - positive_label
      - roc_auc
      - threshold
      additionalProperties: true
    Duality:
      type: object
      properties:
        primal:
          type: number
          description: The objective at the classifier's weights.
        dual:
          type: number
          description: No weights have a lower objective than this.
      required:
      - dual
      - primal
      additionalProperties: true
    Cycle:
      type: object
      properties:
        period_epochs:
          type: integer
        period_updates:
          type: integer
      required:
      - period_epochs
      - period_updates
      additionalProperties: true
    UpdatesPerEpoch:
      type: object
      properties:
        min:
          type: integer
        mean:
          type: number
        max:
          type: integer
      required:
      - max
      - mean
      - min
      additionalProperties: true
    WeightNormRange:
      type: object
      properties:
        min:
          type:
          - number
          - 'null'
        max:
          type:
          - number
          - 'null'
      required:
      - max
      - min
      additionalProperties: true
    CorrectedRow:
      type: object
      properties:
        row:
          type: integer
        id:
          type:
          - string
          - 'null'
          description: If the dataset has ids.
        updates:
          type: integer
          description: The steps that learned from it while y·score ≤ 0.
      required:
      - row
      - updates
      additionalProperties: true
    Oscillation:
      type: object
      properties:
        cycle:
          description: If there is one, the window is one round of it.
          anyOf:
          - $ref: '#/components/schemas/Cycle'
          - type: 'null'
        window_epochs:
          type: integer
          description: How many of the last epochs this describes.
        updates_per_epoch:
          $ref: '#/components/schemas/UpdatesPerEpoch'
        weight_norm:
          description: ‖w‖ without the bias, at the ends of epochs.
          $ref: '#/components/schemas/WeightNormRange'
        rows:
          type: array
          description: The most corrected first.
          items:
            $ref: '#/components/schemas/CorrectedRow'
      required:
      - cycle
      - rows
      - updates_per_epoch
      - weight_norm
      - window_epochs
      additionalProperties: true
    ClassifierSummary:
      type: object
      properties:
        positive_label:
          type:
          - string
          - number
          - boolean
        bias:
          type: number
        updates:
          type: integer
        epochs:
          type: integer
        training_errors:
          type:
          - integer
          - 'null'
          description: Rows with y·score ≤ 0. With several logits, the rows that it wrongly wins or loses.
        stop_reason:
          type:
          - string
          - 'null'
          enum:
          - converged
          - tolerance
          - patience
          - cycle
          - stalled
          - max_epochs
          - max_seconds
          - max_trace_bytes
          - diverged
          - cancelled
          - null
          description: '`converged` is an epoch with no update. `tolerance` counts as converged, but claims
            no separation. `stalled` is a solver that rounding keeps from its tolerance.'
        separable:
          type:
          - boolean
          - 'null'
          description: From checked evidence, else null. A run with validation, or a logistic one, has
            it only if it is quick to find. Its bound searches on.
        objective:
          description: For a rule that proves how near the best it is.
          anyOf:
          - $ref: '#/components/schemas/Duality'
          - type: 'null'
        oscillation:
          description: Its last 100 epochs or its cycle, if it did not converge. A solver has none.
          anyOf:
          - $ref: '#/components/schemas/Oscillation'
          - type: 'null'
      required:
      - bias
      - epochs
      - objective
      - oscillation
      - positive_label
      - separable
      - stop_reason
      - training_errors
      - updates
      additionalProperties: true
    RunSummary:
      type: object
      properties:
        id:
          type: string
        name:
          type:
          - string
          - 'null'
        tags:
          type: object
          additionalProperties:
            type: string
        dataset_id:
          type: string
        labels:
          type: array
          items:
            type:
            - string
            - number
            - boolean
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        error:
          type:
          - string
          - 'null'
        progress:
          $ref: '#/components/schemas/Progress'
        timings:
          $ref: '#/components/schemas/Timings'
        converged:
          type:
          - boolean
          - 'null'
        separable:
          type:
          - boolean
          - 'null'
        training_accuracy:
          type:
          - number
          - 'null'
          description: That of its predictor, on the rows that it learned from.
        explanation:
          type:
          - string
          - 'null'
          description: Why it stopped, and what to try.
        warnings:
          type: array
          items:
            type: string
        created_at:
          type: string
          format: date-time
        started_at:
          type:
          - string
          - 'null'
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
        params:
          $ref: '#/components/schemas/SummaryParams'
        validation:
          description: Once a run that asked for it has ended.
          anyOf:
          - $ref: '#/components/schemas/ValidationSummary'
          - type: 'null'
        classifiers:
          type: array
          items:
            $ref: '#/components/schemas/ClassifierSummary'
      required:
      - classifiers
      - converged
      - created_at
      - dataset_id
      - error
      - explanation
      - finished_at
      - id
      - labels
      - name
      - params
      - progress
      - separable
      - started_at
      - status
      - tags
      - timings
      - training_accuracy
      - validation
      - warnings
      additionalProperties: true
    RunPage:
      type: object
      properties:
        runs:
          type: array
          items:
            $ref: '#/components/schemas/RunSummary'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
        total:
          type: integer
          description: With `total=true`.
      required:
      - next
      - runs
      additionalProperties: true
    Params:
      type: object
      properties:
        algorithm:
          type: string
        learning_rate:
          type:
          - number
          - 'null'
        fit_bias:
          type: boolean
        max_epochs:
          type: integer
        max_seconds:
          type: number
        positive_label:
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        order:
          type: string
        seed:
          type: integer
        kernel:
          $ref: '#/components/schemas/Kernel'
        landmarks:
          type:
          - integer
          - 'null'
        curves:
          type: boolean
        pairs:
          type: integer
        monotone:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        use:
          type:
          - array
          - 'null'
          items:
            type: string
        word_pair_weight:
          type: number
        predictor:
          type: string
        standardize:
          type: boolean
        tolerance:
          type:
          - number
          - 'null'
        cost:
          type:
          - number
          - 'null'
        solver:
          type:
          - string
          - 'null'
        class_weight:
          anyOf:
          - anyOf:
            - type: string
              enum:
              - balanced
            - type: object
              additionalProperties:
                type: number
                exclusiveMinimum: 0
          - type: 'null'
        validation:
          anyOf:
          - $ref: '#/components/schemas/Validation'
          - type: 'null'
        patience:
          type:
          - integer
          - 'null'
        threshold:
          anyOf:
          - $ref: '#/components/schemas/Threshold'
          - type: 'null'
        initial_weights:
          anyOf:
          - anyOf:
            - type: array
              items:
                type: number
            - type: array
              items:
                type: array
                items:
                  type: number
          - type: 'null'
        initial_bias:
          anyOf:
          - anyOf:
            - type: number
            - type: array
              items:
                type: number
          - type: 'null'
        continue_from:
          type:
          - string
          - 'null'
      required:
      - algorithm
      - class_weight
      - continue_from
      - cost
      - curves
      - fit_bias
      - initial_bias
      - initial_weights
      - kernel
      - landmarks
      - learning_rate
      - max_epochs
      - max_seconds
      - monotone
      - order
      - pairs
      - patience
      - positive_label
      - predictor
      - seed
      - solver
      - standardize
      - threshold
      - tolerance
      - use
      - validation
      - word_pair_weight
      additionalProperties: true
    CalibrationBand:
      type: object
      properties:
        band:
          description: It has the probabilities from the first up to the second.
          type: array
          items:
            type: number
        predicted:
          type: number
          description: Their mean.
        observed:
          type: number
          description: The share of its rows that have the label.
        observed_interval:
          description: Its 95% interval on new rows.
          type: array
          items:
            type: number
        n_rows:
          type: integer
      required:
      - band
      - n_rows
      - observed
      - observed_interval
      - predicted
      additionalProperties: true
    CoverageLevel:
      type: object
      properties:
        min_probability:
          type: number
        share_answered:
          type: number
          description: Of rows whose answer is at least that probable.
        share_answered_interval:
          type: array
          items:
            type: number
        accuracy:
          type:
          - number
          - 'null'
          description: Among those rows. Null if there is none.
        accuracy_interval:
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        n_rows:
          type: integer
          description: How many were answered.
      required:
      - accuracy
      - accuracy_interval
      - min_probability
      - n_rows
      - share_answered
      - share_answered_interval
      additionalProperties: true
    ThresholdCounts:
      type: object
      properties:
        probability:
          type: number
        true_positives:
          type: number
          description: The positive rows above it, each counted by its weight.
        false_positives:
          type: number
          description: The other rows above it.
      required:
      - false_positives
      - probability
      - true_positives
      additionalProperties: true
    ValidationFigures:
      type: object
      properties:
        accuracy:
          type: number
        accuracy_interval:
          description: The 95% interval of the accuracy on new rows.
          type: array
          items:
            type: number
        baseline_accuracy:
          type: number
          description: Of always answering the commonest label of these rows.
        balanced_accuracy:
          type: number
          description: The mean recall of the labels that these rows have.
        positive_label:
          description: What the next three are about. Null with several classifiers.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        f1:
          type:
          - number
          - 'null'
          description: Of the positive label, or with several classifiers their mean.
        roc_auc:
          type:
          - number
          - 'null'
          description: Likewise. Null unless rows lie on both sides.
        average_precision:
          type:
          - number
          - 'null'
          description: Likewise.
        log_loss:
          type:
          - number
          - 'null'
          description: Null for a run that has no probabilities.
        labels:
          type: array
          description: In sort order. Null, first, is a rest of several.
          items:
            anyOf:
            - type:
              - string
              - number
              - boolean
            - type: 'null'
        confusion:
          description: '[i][j] counts the rows of labels[i] that are predicted as labels[j], each by its
            weight.'
          type: array
          items:
            type: array
            items:
              type: number
        per_label:
          type: array
          items:
            $ref: '#/components/schemas/LabelRates'
        copies:
          type: string
          enum:
          - auto
          - together
          - apart
          description: Whether most identical rows counted as one record.
        n_rows:
          type: integer
          description: The rows that were scored by weights that had not seen them.
        precisions:
          type: array
          description: For each classifier, its precision where its recall first reaches 2%, 4% and so
            on.
          items:
            type: array
            items:
              type: number
        threshold:
          description: Null where the run answers the more probable label. The figures count it in.
          anyOf:
          - $ref: '#/components/schemas/ChosenThreshold'
          - type: 'null'
        calibration:
          type: array
          description: By the probability of the positive label, or with several classifiers of the label
            that is answered. A band without rows is left out.
          items:
            $ref: '#/components/schemas/CalibrationBand'
        coverage:
          type: array
          description: For some levels of `min_probability`. Where a fit on fewer rows was measured in
            its place, the run itself tends to answer a little more.
          items:
            $ref: '#/components/schemas/CoverageLevel'
        thresholds:
          type: array
          description: 'For a lone classifier: what other thresholds would give.'
          items:
            $ref: '#/components/schemas/ThresholdCounts'
      required:
      - accuracy
      - accuracy_interval
      - average_precision
      - balanced_accuracy
      - baseline_accuracy
      - confusion
      - f1
      - labels
      - log_loss
      - n_rows
      - per_label
      - positive_label
      - roc_auc
      - threshold
      additionalProperties: true
    Alphas:
      type: object
      properties:
        rows:
          description: The rows with α > 0.
          type: array
          items:
            type: integer
        values:
          type: array
          items:
            type: number
      required:
      - rows
      - values
      additionalProperties: true
    Classifier:
      type: object
      properties:
        positive_label:
          type:
          - string
          - number
          - boolean
        bias:
          type: number
        updates:
          type: integer
        epochs:
          type: integer
        training_errors:
          type:
          - integer
          - 'null'
          description: Rows with y·score ≤ 0. With several logits, the rows that it wrongly wins or loses.
        stop_reason:
          type:
          - string
          - 'null'
          enum:
          - converged
          - tolerance
          - patience
          - cycle
          - stalled
          - max_epochs
          - max_seconds
          - max_trace_bytes
          - diverged
          - cancelled
          - null
          description: '`converged` is an epoch with no update. `tolerance` counts as converged, but claims
            no separation. `stalled` is a solver that rounding keeps from its tolerance.'
        separable:
          type:
          - boolean
          - 'null'
          description: From checked evidence, else null. A run with validation, or a logistic one, has
            it only if it is quick to find. Its bound searches on.
        objective:
          description: For a rule that proves how near the best it is.
          anyOf:
          - $ref: '#/components/schemas/Duality'
          - type: 'null'
        oscillation:
          description: Its last 100 epochs or its cycle, if it did not converge. A solver has none.
          anyOf:
          - $ref: '#/components/schemas/Oscillation'
          - type: 'null'
        alphas:
          description: For the dual form.
          anyOf:
          - $ref: '#/components/schemas/Alphas'
          - type: 'null'
        weights:
          description: Null before training, with a non-linear kernel, and past 10,000 features.
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
      required:
      - alphas
      - bias
      - epochs
      - objective
      - oscillation
      - positive_label
      - separable
      - stop_reason
      - training_errors
      - updates
      - weights
      additionalProperties: true
    Run:
      type: object
      properties:
        id:
          type: string
        name:
          type:
          - string
          - 'null'
        tags:
          type: object
          additionalProperties:
            type: string
        dataset_id:
          type: string
        labels:
          type: array
          items:
            type:
            - string
            - number
            - boolean
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        error:
          type:
          - string
          - 'null'
        progress:
          $ref: '#/components/schemas/Progress'
        timings:
          $ref: '#/components/schemas/Timings'
        converged:
          type:
          - boolean
          - 'null'
        separable:
          type:
          - boolean
          - 'null'
        training_accuracy:
          type:
          - number
          - 'null'
          description: That of its predictor, on the rows that it learned from.
        explanation:
          type:
          - string
          - 'null'
          description: Why it stopped, and what to try.
        warnings:
          type: array
          items:
            type: string
        created_at:
          type: string
          format: date-time
        started_at:
          type:
          - string
          - 'null'
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
        params:
          $ref: '#/components/schemas/Params'
        validation:
          description: Once a run that asked for it has ended.
          anyOf:
          - $ref: '#/components/schemas/ValidationFigures'
          - type: 'null'
        classifiers:
          type: array
          items:
            $ref: '#/components/schemas/Classifier'
      required:
      - classifiers
      - converged
      - created_at
      - dataset_id
      - error
      - explanation
      - finished_at
      - id
      - labels
      - name
      - params
      - progress
      - separable
      - started_at
      - status
      - tags
      - timings
      - training_accuracy
      - validation
      - warnings
      additionalProperties: true
    RunChange:
      type: object
      properties:
        name:
          type:
          - string
          - 'null'
          maxLength: 1000
        tags:
          type: object
          maxLength: 50
          description: Strings to find the run by.
          additionalProperties:
            type: string
            maxLength: 1000
      additionalProperties: false
    Difference:
      type: object
      properties:
        name:
          type: string
        value:
          description: This run's.
          type:
          - object
          - array
          - string
          - number
          - boolean
          - 'null'
          items: {}
        other:
          description: That of the run in `with`.
          type:
          - object
          - array
          - string
          - number
          - boolean
          - 'null'
          items: {}
      required:
      - name
      - other
      - value
      additionalProperties: true
    WeightDifference:
      type: object
      properties:
        positive_label:
          type:
          - string
          - number
          - boolean
        feature:
          type:
          - string
          - 'null'
          description: Null is the bias.
        value:
          type: number
          description: 0 where a run lacks the feature.
        other:
          type: number
      required:
      - feature
      - other
      - positive_label
      - value
      additionalProperties: true
    Comparison:
      type: object
      properties:
        run_id:
          type: string
        other_run_id:
          type: string
        params:
          type: array
          description: Those that differ, and `dataset_id` if that does.
          items:
            $ref: '#/components/schemas/Difference'
        figures:
          type: array
          description: Those that differ.
          items:
            $ref: '#/components/schemas/Difference'
        weights:
          type: array
          description: The 100 that differ most, in that order.
          items:
            $ref: '#/components/schemas/WeightDifference'
        warnings:
          type: array
          description: Why figures or weights cannot be held against each other.
          items:
            type: string
      required:
      - figures
      - other_run_id
      - params
      - run_id
      - warnings
      - weights
      additionalProperties: true
    NumericParameter:
      type: object
      properties:
        name:
          type: string
        minimum:
          type:
          - number
          - 'null'
          description: No lower value is taken, and perhaps not this one.
      required:
      - minimum
      - name
      additionalProperties: true
    RuleDescription:
      type: object
      properties:
        name:
          type: string
          description: The value of `algorithm` that chooses it.
        title:
          type: string
        description:
          type: string
        parameters:
          type: array
          description: Those that it takes of the parameters that only some do.
          items:
            type: string
        numeric_parameters:
          type: array
          description: Those of `parameters` that are numbers.
          items:
            $ref: '#/components/schemas/NumericParameter'
        orders:
          type: array
          description: The values of `order` that it takes, its default first.
          items:
            type: string
        pace:
          type: string
          enum:
          - some_rows
          - every_row
          - once_an_epoch
          description: When it takes a step.
        corrects_only_mistakes:
          type: boolean
          description: If false, it also steps on other rows.
        objective:
          type:
          - string
          - 'null'
          description: The figure of an epoch's loss whose settling stops it.
        is_dual:
          type: boolean
          description: Whether it keeps an α for each row.
        has_theorem:
          type: boolean
          description: Whether the convergence theorem can cover it.
      required:
      - corrects_only_mistakes
      - description
      - has_theorem
      - is_dual
      - name
      - numeric_parameters
      - objective
      - orders
      - pace
      - parameters
      - title
      additionalProperties: true
    RuleList:
      type: object
      properties:
        rules:
          type: array
          items:
            $ref: '#/components/schemas/RuleDescription'
      required:
      - rules
      additionalProperties: true
    TrainRequest:
      type: object
      properties:
        dataset_id:
          type:
          - string
          - 'null'
          default: null
        dataset:
          default: null
          description: A new dataset, in place of `dataset_id`.
          anyOf:
          - $ref: '#/components/schemas/NewDataset'
          - type: 'null'
        name:
          type:
          - string
          - 'null'
          default: null
          maxLength: 1000
          description: Any text to know the run by.
        tags:
          type: object
          maxLength: 50
          description: Strings to find the run by.
          additionalProperties:
            type: string
            maxLength: 1000
        algorithm:
          type: string
          default: perceptron
          enum:
          - perceptron
          - dual
          - batch
          - adaline
          - passive_aggressive
          - soft_margin
          - logistic
          description: The rule.
        learning_rate:
          type:
          - number
          - 'null'
          description: By default 1. For ADALINE it is 1/(2R²) over the largest weight of a row, which
            a worker fills in. A higher one can diverge.
          exclusiveMinimum: 0.0
        fit_bias:
          type: boolean
          default: true
          description: If false, b stays 0.
        max_epochs:
          type: integer
          default: 1000
          minimum: 1
          maximum: 9007199254740992
          description: Counted from the very start.
        max_seconds:
          type: number
          default: 3600.0
          description: Training time. The step at which it runs out is not reproducible. A streamed run
            checks it between passes.
          exclusiveMinimum: 0.0
        positive_label:
          description: Take just this label against the rest. Of two labels, a sweep or a run with a threshold
            takes the rarer by default.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        order:
          type: string
          default: cyclic
          enum:
          - cyclic
          - shuffle
          - random_mistake
          description: How rows are visited. For soft_margin, shuffle. `random_mistake` draws each step's
            row from those that are wrong.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 9223372036854775807
          description: For random orders, landmarks and splits.
        kernel:
          description: For the dual form, or with landmarks. By default linear.
          $ref: '#/components/schemas/Kernel'
        landmarks:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 2000
          description: 'With a kernel, train on this many Nyström features: a curved boundary at linear
            cost. It stops at fewer if those explain all rows. With curves, they stand beside the curves.'
        curves:
          type: boolean
          default: false
          description: Give each column of numbers a curve in place of a weight, and pool rare categories.
        pairs:
          type: integer
          default: 0
          minimum: 0
          maximum: 100
          description: With curves, the most pairs of columns that get a term. It takes only those that
            the rows give evidence for, among the 64 columns that matter most, and fewer past about 2,250
            features.
        monotone:
          type:
          - object
          - 'null'
          description: 'With curves, `up` or `down` for some columns: the positive label''s score never
            moves the other way along them. It takes logistic, and two labels or a positive_label.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        use:
          type:
          - array
          - 'null'
          description: The dataset's optional columns to train on too.
          items:
            type: string
        word_pair_weight:
          type: number
          default: 1.0
          maximum: 1.0
          description: In a text, how much a pair of words counts beside a word.
          exclusiveMinimum: 0.0
        predictor:
          type: string
          default: last
          enum:
          - last
          - pocket
          - best_epoch
          - averaged
          description: Which weights the run predicts with. `pocket` takes the step with the fewest errors,
            at up to a pass over the rows for each step. `best_epoch` looks only at the ends of epochs,
            and `averaged` takes the mean. The steps stay the same.
        standardize:
          type: boolean
          default: false
          description: Bring each feature to mean 0 and deviation 1. Trace and bound are in those units.
            A constant column becomes zeros. Categories stay 0 or 1 past NOVIKOFF_MAX_CELLS, or for soft_margin
            and logistic past 5,000,000 cells.
        tolerance:
          type:
          - number
          - 'null'
          minimum: 0.0
          description: For soft_margin, the duality gap over the primal; 0.001. For logistic, that gap;
            1e-6. For ADALINE, the change in its error; 1e-6.
        cost:
          type:
          - number
          - 'null'
          description: For soft_margin, logistic and passive_aggressive, how dear a row's loss is; 1 by
            default.
          exclusiveMinimum: 0.0
        solver:
          type:
          - string
          - 'null'
          enum:
          - auto
          - coordinate
          - newton
          - streaming
          - null
          description: For soft_margin and logistic. `newton` takes a few steps over all rows, and `coordinate`,
            for soft_margin alone, steps row by row. By default `auto`, which is `newton` unless order,
            predictor or patience is given. On a large table it is `streaming`, which reads the rows a
            part at a time.
        class_weight:
          description: 'Multiplies each step by its row''s label: balanced, or a weight for each label''s
            text. Labels that it leaves out weigh 1. `balanced` is rows ÷ (labels × the label''s rows),
            where a rest counts as one label.'
          anyOf:
          - anyOf:
            - type: string
              enum:
              - balanced
            - type: object
              additionalProperties:
                type: number
                exclusiveMinimum: 0
          - type: 'null'
        validation:
          description: Measure the run on rows that it has not seen, and calibrate its probabilities.
          anyOf:
          - $ref: '#/components/schemas/Validation'
          - type: 'null'
        patience:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 9007199254740992
          description: With held-out rows, stop after this many epochs without gain, and keep the best
            epoch. It goes by the signs of the scores, and counts errors by their class weights.
        threshold:
          description: 'With validation, and two labels or a positive_label: how to choose when to answer
            the positive one.'
          anyOf:
          - $ref: '#/components/schemas/Threshold'
          - type: 'null'
        initial_weights:
          description: One list for all classifiers, or one for each. A list has a weight for each encoded
            feature.
          anyOf:
          - anyOf:
            - type: array
              items:
                type: number
            - type: array
              items:
                type: array
                items:
                  type: number
          - type: 'null'
        initial_bias:
          description: One number for all classifiers, or one for each.
          anyOf:
          - anyOf:
            - type: number
            - type: array
              items:
                type: number
          - type: 'null'
        continue_from:
          type:
          - string
          - 'null'
          minLength: 1
          description: A finished run to go on from. Only caps, name and dataset may differ, and max_seconds
            counts afresh. Another dataset begins a new trace, and may have its own validation, without
            folds, and its own patience and threshold. It must have the same columns and no new label,
            but sparse rows may bring new features.
      additionalProperties: false
    SweepBase:
      type: object
      properties:
        algorithm:
          type: string
          default: perceptron
          enum:
          - perceptron
          - dual
          - batch
          - adaline
          - passive_aggressive
          - soft_margin
          - logistic
          description: The rule.
        learning_rate:
          type:
          - number
          - 'null'
          description: By default 1. For ADALINE it is 1/(2R²) over the largest weight of a row, which
            a worker fills in. A higher one can diverge.
          exclusiveMinimum: 0.0
        fit_bias:
          type: boolean
          default: true
          description: If false, b stays 0.
        max_epochs:
          type: integer
          default: 1000
          minimum: 1
          maximum: 9007199254740992
          description: Counted from the very start.
        max_seconds:
          type: number
          default: 3600.0
          description: Training time. The step at which it runs out is not reproducible. A streamed run
            checks it between passes.
          exclusiveMinimum: 0.0
        positive_label:
          description: Take just this label against the rest. Of two labels, a sweep or a run with a threshold
            takes the rarer by default.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        order:
          type: string
          default: cyclic
          enum:
          - cyclic
          - shuffle
          - random_mistake
          description: How rows are visited. For soft_margin, shuffle. `random_mistake` draws each step's
            row from those that are wrong.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 9223372036854775807
          description: For random orders, landmarks and splits.
        kernel:
          description: For the dual form, or with landmarks. By default linear.
          $ref: '#/components/schemas/Kernel'
        landmarks:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 2000
          description: 'With a kernel, train on this many Nyström features: a curved boundary at linear
            cost. It stops at fewer if those explain all rows. With curves, they stand beside the curves.'
        curves:
          type: boolean
          default: false
          description: Give each column of numbers a curve in place of a weight, and pool rare categories.
        pairs:
          type: integer
          default: 0
          minimum: 0
          maximum: 100
          description: With curves, the most pairs of columns that get a term. It takes only those that
            the rows give evidence for, among the 64 columns that matter most, and fewer past about 2,250
            features.
        monotone:
          type:
          - object
          - 'null'
          description: 'With curves, `up` or `down` for some columns: the positive label''s score never
            moves the other way along them. It takes logistic, and two labels or a positive_label.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        use:
          type:
          - array
          - 'null'
          description: The dataset's optional columns to train on too.
          items:
            type: string
        word_pair_weight:
          type: number
          default: 1.0
          maximum: 1.0
          description: In a text, how much a pair of words counts beside a word.
          exclusiveMinimum: 0.0
        predictor:
          type: string
          default: last
          enum:
          - last
          - pocket
          - best_epoch
          - averaged
          description: Which weights the run predicts with. `pocket` takes the step with the fewest errors,
            at up to a pass over the rows for each step. `best_epoch` looks only at the ends of epochs,
            and `averaged` takes the mean. The steps stay the same.
        standardize:
          type: boolean
          default: false
          description: Bring each feature to mean 0 and deviation 1. Trace and bound are in those units.
            A constant column becomes zeros. Categories stay 0 or 1 past NOVIKOFF_MAX_CELLS, or for soft_margin
            and logistic past 5,000,000 cells.
        tolerance:
          type:
          - number
          - 'null'
          minimum: 0.0
          description: For soft_margin, the duality gap over the primal; 0.001. For logistic, that gap;
            1e-6. For ADALINE, the change in its error; 1e-6.
        cost:
          type:
          - number
          - 'null'
          description: For soft_margin, logistic and passive_aggressive, how dear a row's loss is; 1 by
            default.
          exclusiveMinimum: 0.0
        solver:
          type:
          - string
          - 'null'
          enum:
          - auto
          - coordinate
          - newton
          - streaming
          - null
          description: For soft_margin and logistic. `newton` takes a few steps over all rows, and `coordinate`,
            for soft_margin alone, steps row by row. By default `auto`, which is `newton` unless order,
            predictor or patience is given. On a large table it is `streaming`, which reads the rows a
            part at a time.
        class_weight:
          description: 'Multiplies each step by its row''s label: balanced, or a weight for each label''s
            text. Labels that it leaves out weigh 1. `balanced` is rows ÷ (labels × the label''s rows),
            where a rest counts as one label.'
          anyOf:
          - anyOf:
            - type: string
              enum:
              - balanced
            - type: object
              additionalProperties:
                type: number
                exclusiveMinimum: 0
          - type: 'null'
        threshold:
          description: 'With validation, and two labels or a positive_label: how to choose when to answer
            the positive one.'
          anyOf:
          - $ref: '#/components/schemas/Threshold'
          - type: 'null'
        initial_weights:
          description: One list for all classifiers, or one for each. A list has a weight for each encoded
            feature.
          anyOf:
          - anyOf:
            - type: array
              items:
                type: number
            - type: array
              items:
                type: array
                items:
                  type: number
          - type: 'null'
        initial_bias:
          description: One number for all classifiers, or one for each.
          anyOf:
          - anyOf:
            - type: number
            - type: array
              items:
                type: number
          - type: 'null'
      additionalProperties: false
    SweepGrid:
      type: object
      properties:
        algorithm:
          type: array
          items:
            type: string
            default: perceptron
            enum:
            - perceptron
            - dual
            - batch
            - adaline
            - passive_aggressive
            - soft_margin
            - logistic
            description: The rule.
        learning_rate:
          type: array
          items:
            type:
            - number
            - 'null'
            description: By default 1. For ADALINE it is 1/(2R²) over the largest weight of a row, which
              a worker fills in. A higher one can diverge.
            exclusiveMinimum: 0.0
        fit_bias:
          type: array
          items:
            type: boolean
            default: true
            description: If false, b stays 0.
        max_epochs:
          type: array
          items:
            type: integer
            default: 1000
            minimum: 1
            maximum: 9007199254740992
            description: Counted from the very start.
        max_seconds:
          type: array
          items:
            type: number
            default: 3600.0
            description: Training time. The step at which it runs out is not reproducible. A streamed
              run checks it between passes.
            exclusiveMinimum: 0.0
        order:
          type: array
          items:
            type: string
            default: cyclic
            enum:
            - cyclic
            - shuffle
            - random_mistake
            description: How rows are visited. For soft_margin, shuffle. `random_mistake` draws each step's
              row from those that are wrong.
        seed:
          type: array
          items:
            type: integer
            default: 0
            minimum: 0
            maximum: 9223372036854775807
            description: For random orders, landmarks and splits.
        kernel:
          type: array
          items:
            description: For the dual form, or with landmarks. By default linear.
            $ref: '#/components/schemas/Kernel'
        landmarks:
          type: array
          items:
            type:
            - integer
            - 'null'
            minimum: 1
            maximum: 2000
            description: 'With a kernel, train on this many Nyström features: a curved boundary at linear
              cost. It stops at fewer if those explain all rows. With curves, they stand beside the curves.'
        curves:
          type: array
          items:
            type: boolean
            default: false
            description: Give each column of numbers a curve in place of a weight, and pool rare categories.
        pairs:
          type: array
          items:
            type: integer
            default: 0
            minimum: 0
            maximum: 100
            description: With curves, the most pairs of columns that get a term. It takes only those that
              the rows give evidence for, among the 64 columns that matter most, and fewer past about
              2,250 features.
        monotone:
          type: array
          items:
            type:
            - object
            - 'null'
            description: 'With curves, `up` or `down` for some columns: the positive label''s score never
              moves the other way along them. It takes logistic, and two labels or a positive_label.'
            additionalProperties:
              type: string
              enum:
              - up
              - down
        use:
          type: array
          items:
            type:
            - array
            - 'null'
            description: The dataset's optional columns to train on too.
            items:
              type: string
        word_pair_weight:
          type: array
          items:
            type: number
            default: 1.0
            maximum: 1.0
            description: In a text, how much a pair of words counts beside a word.
            exclusiveMinimum: 0.0
        predictor:
          type: array
          items:
            type: string
            default: last
            enum:
            - last
            - pocket
            - best_epoch
            - averaged
            description: Which weights the run predicts with. `pocket` takes the step with the fewest
              errors, at up to a pass over the rows for each step. `best_epoch` looks only at the ends
              of epochs, and `averaged` takes the mean. The steps stay the same.
        standardize:
          type: array
          items:
            type: boolean
            default: false
            description: Bring each feature to mean 0 and deviation 1. Trace and bound are in those units.
              A constant column becomes zeros. Categories stay 0 or 1 past NOVIKOFF_MAX_CELLS, or for
              soft_margin and logistic past 5,000,000 cells.
        tolerance:
          type: array
          items:
            type:
            - number
            - 'null'
            minimum: 0.0
            description: For soft_margin, the duality gap over the primal; 0.001. For logistic, that gap;
              1e-6. For ADALINE, the change in its error; 1e-6.
        cost:
          type: array
          items:
            type:
            - number
            - 'null'
            description: For soft_margin, logistic and passive_aggressive, how dear a row's loss is; 1
              by default.
            exclusiveMinimum: 0.0
        solver:
          type: array
          items:
            type:
            - string
            - 'null'
            enum:
            - auto
            - coordinate
            - newton
            - streaming
            - null
            description: For soft_margin and logistic. `newton` takes a few steps over all rows, and `coordinate`,
              for soft_margin alone, steps row by row. By default `auto`, which is `newton` unless order,
              predictor or patience is given. On a large table it is `streaming`, which reads the rows
              a part at a time.
        class_weight:
          type: array
          items:
            description: 'Multiplies each step by its row''s label: balanced, or a weight for each label''s
              text. Labels that it leaves out weigh 1. `balanced` is rows ÷ (labels × the label''s rows),
              where a rest counts as one label.'
            anyOf:
            - anyOf:
              - type: string
                enum:
                - balanced
              - type: object
                additionalProperties:
                  type: number
                  exclusiveMinimum: 0
            - type: 'null'
        threshold:
          type: array
          items:
            description: 'With validation, and two labels or a positive_label: how to choose when to answer
              the positive one.'
            anyOf:
            - $ref: '#/components/schemas/Threshold'
            - type: 'null'
        initial_weights:
          type: array
          items:
            description: One list for all classifiers, or one for each. A list has a weight for each encoded
              feature.
            anyOf:
            - anyOf:
              - type: array
                items:
                  type: number
              - type: array
                items:
                  type: array
                  items:
                    type: number
            - type: 'null'
        initial_bias:
          type: array
          items:
            description: One number for all classifiers, or one for each.
            anyOf:
            - anyOf:
              - type: number
              - type: array
                items:
                  type: number
            - type: 'null'
      additionalProperties: false
    SweepRequest:
      type: object
      properties:
        dataset_id:
          type: string
        name:
          type:
          - string
          - 'null'
          default: null
          maxLength: 1000
          description: Any text to know it and its best run by.
        tags:
          type: object
          maxLength: 50
          description: Strings to find the run by.
          additionalProperties:
            type: string
            maxLength: 1000
        base:
          default: null
          description: Training fields for every candidate. They override the sweep's choices.
          anyOf:
          - $ref: '#/components/schemas/SweepBase'
          - type: 'null'
        grid:
          default: null
          description: Every combination is a candidate. By default the sweep chooses.
          anyOf:
          - $ref: '#/components/schemas/SweepGrid'
          - type: 'null'
        folds:
          type:
          - integer
          - 'null'
          default: null
          minimum: 2
          maximum: 20
          description: By default 5, or as many as the rows can fill. Without a grid, many rows get one.
        split:
          type:
          - string
          - 'null'
          default: null
          enum:
          - stratified
          - last
          - null
          description: '`last` goes by row order.'
        copies:
          type:
          - string
          - 'null'
          default: null
          enum:
          - auto
          - together
          - apart
          - null
          description: 'Whether identical rows stay on one side of a split. By default `auto`: true copies
            do, and rows that are identical by chance do not.'
        metric:
          type:
          - string
          - 'null'
          default: null
          enum:
          - accuracy
          - balanced_accuracy
          - f1
          - roc_auc
          - average_precision
          - log_loss
          - null
          description: What the winner is best at. By default log_loss, or accuracy with a grid and no
            costs. Accuracy chooses by luck where a label is rare.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 9223372036854775807
          description: For the folds, and by default the candidates.
        max_seconds:
          type: number
          default: 600.0
          maximum: 10000000.0
          description: The time for its candidates and its best run. When it runs short, the best so far
            wins. To finish its first candidate, it may overrun by about 20% plus a second. It fails if
            none has a figure by then.
          exclusiveMinimum: 0.0
      required:
      - dataset_id
      additionalProperties: false
    SweepProgress:
      type: object
      properties:
        finished:
          type: integer
          description: The candidates that have a mean, or have failed.
        total:
          type: integer
          description: Without a grid, it grows as a worker chooses them.
        seconds:
          type: number
          description: Spent on them.
      required:
      - finished
      - seconds
      - total
      additionalProperties: true
    Candidate:
      type: object
      properties:
        params:
          description: Fields for `POST /v1/train`, with `base`.
          type: object
          additionalProperties: true
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
          description: '`cancelled` if the sweep ended before it did, or its folds took too long to encode.'
        error:
          type:
          - string
          - 'null'
        mean:
          type:
          - number
          - 'null'
          description: That of `scores`.
        deviation:
          type:
          - number
          - 'null'
          description: The population deviation of `scores`.
        scores:
          type: array
          description: The metric on each fold, or each fifth of a lone one. Null if it has none.
          items:
            type:
            - number
            - 'null'
        crashed:
          type: boolean
          description: Set if the process kept dying as its turn came. True if it did so alone.
        handicap:
          type: number
          description: Without a grid, how far it must lead the simplest candidates to rank above them.
      required:
      - deviation
      - error
      - mean
      - params
      - scores
      - status
      additionalProperties: true
    HeavyFeature:
      type: object
      properties:
        feature:
          type: string
        weight:
          type: number
          description: For a curve or a pair, its standard deviation on the training rows. A curve's is
            below 0 if it mostly falls. To rank columns, use the run's terms.
        classifier:
          type: string
          description: The label that a positive weight speaks for.
      required:
      - classifier
      - feature
      - weight
      additionalProperties: true
    Sweep:
      type: object
      properties:
        id:
          type: string
        name:
          type:
          - string
          - 'null'
        dataset_id:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
          description: It is `running` until its best run has ended too.
        error:
          type:
          - string
          - 'null'
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - f1
          - roc_auc
          - average_precision
          - log_loss
        folds:
          type: integer
          description: Fewer than asked for if the rows fill no more. 1 is one held-out part.
        seed:
          type: integer
        max_seconds:
          type: number
        progress:
          $ref: '#/components/schemas/SweepProgress'
        best_run_id:
          type:
          - string
          - 'null'
          description: Null until it is chosen, and once it is deleted.
        explanation:
          type:
          - string
          - 'null'
        warnings:
          type: array
          description: Those of its best run.
          items:
            type: string
        created_at:
          type: string
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
        candidates:
          type: array
          description: The best first, and those without a mean last.
          items:
            $ref: '#/components/schemas/Candidate'
        heaviest_features:
          type: array
          description: The best run's or, for a kernel alone, the best other candidate's.
          items:
            $ref: '#/components/schemas/HeavyFeature'
      required:
      - best_run_id
      - candidates
      - created_at
      - dataset_id
      - error
      - explanation
      - finished_at
      - folds
      - heaviest_features
      - id
      - max_seconds
      - metric
      - name
      - progress
      - seed
      - status
      - warnings
      additionalProperties: true
    SweepSummary:
      type: object
      properties:
        id:
          type: string
        name:
          type:
          - string
          - 'null'
        dataset_id:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
          description: It is `running` until its best run has ended too.
        error:
          type:
          - string
          - 'null'
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - f1
          - roc_auc
          - average_precision
          - log_loss
        folds:
          type: integer
          description: Fewer than asked for if the rows fill no more. 1 is one held-out part.
        seed:
          type: integer
        max_seconds:
          type: number
        progress:
          $ref: '#/components/schemas/SweepProgress'
        best_run_id:
          type:
          - string
          - 'null'
          description: Null until it is chosen, and once it is deleted.
        explanation:
          type:
          - string
          - 'null'
        warnings:
          type: array
          description: Those of its best run.
          items:
            type: string
        created_at:
          type: string
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
      required:
      - best_run_id
      - created_at
      - dataset_id
      - error
      - explanation
      - finished_at
      - folds
      - id
      - max_seconds
      - metric
      - name
      - progress
      - seed
      - status
      - warnings
      additionalProperties: true
    SweepPage:
      type: object
      properties:
        sweeps:
          type: array
          items:
            $ref: '#/components/schemas/SweepSummary'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - next
      - sweeps
      additionalProperties: true
    TermPoint:
      type: object
      properties:
        at:
          description: A number in the file's own units, a category, a word, or a month, weekday or hour.
            Null is a missing cell. A pair has one for each of its columns.
          anyOf:
          - type:
            - number
            - string
            - 'null'
            - array
            items:
              type:
              - number
              - string
              - 'null'
          - type: 'null'
        contribution:
          type: number
          description: For a word, the mean in the rows that have it.
        n_rows:
          type: integer
          description: The measured rows that have this value, or lie nearest to it.
        part:
          type: string
          description: 'Of a date: `month`, `weekday` or `hour`.'
        n_categories:
          type: integer
          description: How many a point at `(other)` stands for.
      required:
      - at
      - contribution
      - n_rows
      additionalProperties: true
    Term:
      type: object
      properties:
        columns:
          type: array
          items:
            type: string
        kind:
          type: string
          enum:
          - line
          - curve
          - categories
          - pair
          - date
          - text
          description: A `curve` is straight between its points, and flat beyond them. A `pair` is a grid
            that adds to what its columns do alone. A `date` adds the sum of its parts. `categories` and
            `text` list the 50 values or words that count most.
        classifier:
          type: string
          description: The text of its positive label.
        positive_label:
          description: A contribution above 0 speaks for it.
          type:
          - string
          - number
          - boolean
        importance:
          type: number
          description: Its mean absolute contribution, about the mean.
        is_estimate:
          type: boolean
          description: True where a kernel has a share in it.
        slope:
          type: number
          description: 'Of a line: what one unit of the column adds.'
        points:
          type: array
          description: Its shape, in which 0 is what it adds to the average training row. A word is counted
            from a text without it. With a kernel, a point is the mean effect of the rows near it.
          items:
            $ref: '#/components/schemas/TermPoint'
      required:
      - classifier
      - columns
      - importance
      - is_estimate
      - kind
      - points
      - positive_label
      additionalProperties: true
    ClassifierTerms:
      type: object
      properties:
        classifier:
          type: string
        positive_label:
          type:
          - string
          - number
          - boolean
        mean_score:
          type: number
          description: That of the measured rows. Contributions are counted from it.
        n_terms:
          type: integer
          description: All that have any effect on those rows, listed or not.
      required:
      - classifier
      - mean_score
      - n_terms
      - positive_label
      additionalProperties: true
    TermList:
      type: object
      properties:
        run_id:
          type: string
        terms:
          type: array
          description: The most important first, and at most 100 for a classifier.
          items:
            $ref: '#/components/schemas/Term'
        classifiers:
          type: array
          items:
            $ref: '#/components/schemas/ClassifierTerms'
        n_rows:
          type: integer
          description: The training rows on which the figures were measured.
        is_sample:
          type: boolean
          description: True if those are a random sample of the training rows.
      required:
      - classifiers
      - is_sample
      - n_rows
      - run_id
      - terms
      additionalProperties: true
    TermsProgress:
      type: object
      properties:
        run_id:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
      required:
      - run_id
      - status
      additionalProperties: true
    Theorem:
      type: object
      properties:
        alignment:
          type:
          - number
          - 'null'
          description: w·u, for the best separator u.
        alignment_floor:
          type:
          - number
          - 'null'
          description: kηγ, rounded down.
        norm_squared:
          type:
          - number
          - 'null'
          description: ‖w‖², with the bias.
        norm_squared_ceiling:
          type:
          - number
          - 'null'
          description: kη²R², rounded up.
        cosine:
          type:
          - number
          - 'null'
          description: Of the angle between w and u.
        cosine_floor:
          type:
          - number
          - 'null'
          description: √k·γ/R, rounded down.
      required:
      - alignment
      - alignment_floor
      - cosine
      - cosine_floor
      - norm_squared
      - norm_squared_ceiling
      additionalProperties: true
    Step:
      type: object
      properties:
        loss:
          type:
          - number
          - 'null'
          description: 'With include=loss: L.'
        distance_loss:
          type:
          - number
          - 'null'
          description: 'With include=loss: L/‖w‖.'
        training_errors:
          type:
          - integer
          - 'null'
          description: 'With include=loss: rows with y·score ≤ 0.'
        primal:
          type:
          - number
          - 'null'
          description: 'For a solver: the objective. Null at step 0.'
        dual:
          type:
          - number
          - 'null'
          description: 'For a solver: no weights get it below this.'
        step:
          type: integer
        epoch:
          type: integer
        row:
          type:
          - integer
          - 'null'
        id:
          type:
          - string
          - 'null'
          description: 'If the dataset has ids: what its file calls the row.'
        label:
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        score:
          type:
          - number
          - 'null'
          description: The row's score before the update.
        weights:
          description: After the update.
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        bias:
          type: number
        alphas:
          description: In the dual form.
          anyOf:
          - $ref: '#/components/schemas/Alphas'
          - type: 'null'
        theorem:
          description: With include=theorem, if it applies.
          anyOf:
          - $ref: '#/components/schemas/Theorem'
          - type: 'null'
      required:
      - bias
      - epoch
      - label
      - row
      - score
      - step
      - weights
      additionalProperties: true
    StepPage:
      type: object
      properties:
        total_steps:
          type: integer
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Step'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
        complete:
          type: boolean
          description: Whether the run has ended.
      required:
      - complete
      - next
      - steps
      - total_steps
      additionalProperties: true
    Witness:
      type: object
      properties:
        rows:
          type: array
          items:
            type: integer
        ids:
          type: array
          description: 'If the dataset has ids: those of these rows.'
          items:
            type:
            - string
            - 'null'
        coefficients:
          description: λ ≥ 0 with Σλ = 1 and Σλz = 0. They are rounded. To check them exactly, solve for
            λ on these rows, which has one solution.
          type: array
          items:
            type: number
      required:
      - coefficients
      - rows
      additionalProperties: true
    Bound:
      type: object
      properties:
        id:
          type:
          - string
          - 'null'
          description: Null for a reference, which is not stored.
        dataset_id:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        error:
          type:
          - string
          - 'null'
        separable:
          type:
          - boolean
          - 'null'
          description: Null if neither a separator nor a witness was confirmed. `margin_upper` still holds,
            and `explanation` says what would help.
        radius:
          type:
          - number
          - 'null'
          description: R, rounded up.
        margin:
          type:
          - number
          - 'null'
          description: What `separator` achieves, rounded down.
        margin_upper:
          type:
          - number
          - 'null'
          description: No separator achieves more.
        bound:
          type:
          - number
          - 'null'
          description: R²/γ², rounded up. Null if it overflows, or if an RBF margin is too narrow to measure.
        separator:
          description: Of unit length. Past 10,000 features, no weights.
          anyOf:
          - $ref: '#/components/schemas/Separator'
          - type: 'null'
        support_rows:
          description: The rows where the classes come nearest.
          type: array
          items:
            type: integer
        support_ids:
          type: array
          description: 'If the dataset has ids: those of these rows.'
          items:
            type:
            - string
            - 'null'
        witness:
          description: Rows that no hyperplane gets right at once.
          anyOf:
          - $ref: '#/components/schemas/Witness'
          - type: 'null'
        mistake_bound:
          description: For rows that are not separable.
          anyOf:
          - $ref: '#/components/schemas/MistakeBound'
          - type: 'null'
        explanation:
          type:
          - string
          - 'null'
        updates:
          type:
          - integer
          - 'null'
          description: 'For a run: its updates so far.'
        applies:
          type:
          - boolean
          - 'null'
          description: 'Whether the theorem covers the run: a perceptron or its dual form, from zero,
            with no class or row weights, on separable rows.'
        holds:
          type:
          - boolean
          - 'null'
          description: Whether updates ≤ bound.
      required:
      - applies
      - bound
      - dataset_id
      - error
      - explanation
      - holds
      - id
      - margin
      - margin_upper
      - mistake_bound
      - radius
      - separable
      - separator
      - status
      - support_rows
      - updates
      - witness
      additionalProperties: true
    Epoch:
      type: object
      properties:
        loss:
          type:
          - number
          - 'null'
          description: 'With include=loss: L.'
        distance_loss:
          type:
          - number
          - 'null'
          description: 'With include=loss: L/‖w‖.'
        training_errors:
          type:
          - integer
          - 'null'
          description: 'With include=loss: rows with y·score ≤ 0.'
        primal:
          type:
          - number
          - 'null'
          description: 'For a solver: the objective. Null at step 0.'
        dual:
          type:
          - number
          - 'null'
          description: 'For a solver: no weights get it below this.'
        epoch:
          type: integer
        updates:
          type: integer
        weight_norm:
          type:
          - number
          - 'null'
          description: ‖w‖ at its end, without the bias.
        validation_accuracy:
          type:
          - number
          - 'null'
          description: 'With held-out rows: this classifier''s, had it stopped here.'
        mean_squared_error:
          type:
          - number
          - 'null'
          description: With include=loss, for ADALINE.
      required:
      - epoch
      - updates
      - weight_norm
      additionalProperties: true
    EpochPage:
      type: object
      properties:
        total_epochs:
          type: integer
        epochs:
          type: array
          items:
            $ref: '#/components/schemas/Epoch'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
        complete:
          type: boolean
          description: Whether the run has ended.
      required:
      - complete
      - epochs
      - next
      - total_epochs
      additionalProperties: true
    Weight:
      type: object
      properties:
        index:
          type: integer
        feature:
          type: string
        weight:
          type: number
      required:
      - feature
      - index
      - weight
      additionalProperties: true
    WeightPage:
      type: object
      properties:
        step:
          type:
          - integer
          - 'null'
        width:
          type: integer
          description: How many weights there are, zeros included.
        bias:
          type: number
        weights:
          type: array
          items:
            $ref: '#/components/schemas/Weight'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - bias
      - next
      - step
      - weights
      - width
      additionalProperties: true
    FeaturePage:
      type: object
      properties:
        width:
          type: integer
          description: How many encoded features there are.
        features:
          type: array
          description: A category's is `column=value`, and a word's `column:word`.
          items:
            type: string
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - features
      - next
      - width
      additionalProperties: true
    EncodedFeature:
      type: object
      properties:
        index:
          type: integer
          description: Its place among the weights.
        name:
          type: string
        centre:
          type: number
          description: A value is (cell − centre)/scale.
        scale:
          type: number
      required:
      - centre
      - index
      - name
      - scale
      additionalProperties: true
    EncodedRow:
      type: object
      properties:
        row:
          type: integer
        id:
          type:
          - string
          - 'null'
          description: 'If the dataset has ids: what its file calls the row.'
        features:
          type: array
          items:
            type:
            - number
            - 'null'
        label:
          type:
          - string
          - number
          - boolean
        score:
          type:
          - number
          - 'null'
          description: With `step`.
      required:
      - features
      - label
      - row
      additionalProperties: true
    EncodedRowPage:
      type: object
      properties:
        width:
          type: integer
          description: How many features the run has.
        features:
          type: array
          description: Those of each row. Past 10,000, those asked for.
          items:
            $ref: '#/components/schemas/EncodedFeature'
        rows:
          type: array
          items:
            $ref: '#/components/schemas/EncodedRow'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - features
      - next
      - rows
      - width
      additionalProperties: true
    RowUpdates:
      type: object
      properties:
        row:
          type: integer
        line:
          type:
          - integer
          - 'null'
        id:
          type:
          - string
          - 'null'
          description: 'If the dataset has ids: what its file calls the row.'
        updates:
          type: integer
          description: The steps that learned from it while it was wrong.
      required:
      - line
      - row
      - updates
      additionalProperties: true
    UpdatesPage:
      type: object
      properties:
        rows:
          type: array
          items:
            $ref: '#/components/schemas/RowUpdates'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - next
      - rows
      additionalProperties: true
    UpdatesProgress:
      type: object
      properties:
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        counted_steps:
          type: integer
        total_steps:
          type: integer
      required:
      - counted_steps
      - status
      - total_steps
      additionalProperties: true
    MaterializeRequest:
      type: object
      properties:
        from_step:
          type: integer
          default: 1
          minimum: 0
          maximum: 9007199254740992
          description: 0 is the start.
        to_step:
          type:
          - integer
          - 'null'
          default: null
          minimum: 0
          maximum: 9007199254740992
          description: Inclusive. By default, the newest.
        every:
          type: integer
          default: 1
          minimum: 1
          maximum: 9007199254740992
          description: Keep each n-th step.
        classifier:
          default: null
          description: Its positive label. By default, all.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
      additionalProperties: false
    Materialization:
      type: object
      properties:
        id:
          type: string
        run_id:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        error:
          type:
          - string
          - 'null'
        classifiers:
          type: array
          description: Those that have steps in the range.
          items:
            type:
            - string
            - number
            - boolean
        from_step:
          type: integer
        to_step:
          type:
          - integer
          - 'null'
          description: The last to be written, if any is.
        every:
          type: integer
        total_steps:
          type: integer
          description: Over all those classifiers.
        written_steps:
          type: integer
          description: How many of them the job has been through.
        created_at:
          type: string
          format: date-time
      required:
      - classifiers
      - created_at
      - error
      - every
      - from_step
      - id
      - run_id
      - status
      - to_step
      - total_steps
      - written_steps
      additionalProperties: true
    Reference:
      type: object
      properties:
        weights:
          type: array
          items:
            type: number
        bias:
          type: number
          default: 0.0
      required:
      - weights
      additionalProperties: false
    DatasetBoundRequest:
      type: object
      properties:
        reference:
          default: null
          description: A known separator. Its margin and bound are given within the request.
          anyOf:
          - $ref: '#/components/schemas/Reference'
          - type: 'null'
        fit_bias:
          type: boolean
          default: true
        positive_label:
          default: null
          description: Take just this label against the rest. Of two labels, a sweep or a run with a threshold
            takes the rarer by default.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        standardize:
          type: boolean
          default: false
      additionalProperties: false
    RunBoundRequest:
      type: object
      properties:
        reference:
          default: null
          description: A known separator. Its margin and bound are given within the request.
          anyOf:
          - $ref: '#/components/schemas/Reference'
          - type: 'null'
      additionalProperties: false
    PredictRequest:
      type: object
      properties:
        features:
          default: null
          description: Rows, each an array in the dataset's order or an object by feature name. Other
            names are passed over, except by a run on sparse rows, where a misspelled one would be lost.
            Only null is a missing number. A category matches by its text or, if that can mean only one,
            in another letter case, as the same number or as a truth value.
          anyOf:
          - type: array
            items:
              anyOf:
              - type: array
                items:
                  type:
                  - number
                  - string
                  - boolean
                  - 'null'
              - type: object
                additionalProperties:
                  type:
                  - number
                  - string
                  - boolean
                  - 'null'
          - type: 'null'
        dataset_id:
          type:
          - string
          - 'null'
          default: null
          description: A stored dataset, in place of `features`. It needs the role `read`.
        step:
          type:
          - integer
          - 'null'
          default: null
          minimum: 0
          maximum: 9007199254740992
          description: Use this step's weights.
        classifier:
          default: null
          description: The same as the query parameter.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
      additionalProperties: false
    LikelyLabel:
      type: object
      properties:
        label:
          type:
          - string
          - number
          - boolean
        probability:
          type: number
      required:
      - label
      - probability
      additionalProperties: true
    Contribution:
      type: object
      properties:
        feature:
          type: string
          description: Its name, or `(the rest)` for all that the other entries leave.
        columns:
          type: array
          description: Two for a pair, and none for the rest.
          items:
            type: string
        cells:
          description: The row's own in those columns, cut to 1000 characters.
          type: array
          items:
            type:
            - number
            - string
            - boolean
            - 'null'
        word:
          type: string
          description: For a text, the word or pair of words.
        value:
          type: number
          description: The encoded feature. It is 1 where the entry is no single feature.
        weight:
          type: number
        contribution:
          type: number
          description: Their product.
        is_estimate:
          type: boolean
          description: True where a kernel has a share in it.
      required:
      - cells
      - columns
      - contribution
      - feature
      - value
      - weight
      additionalProperties: true
    Predictions:
      type: object
      properties:
        ids:
          type: array
          description: The rows' ids, if they have any.
          items:
            type:
            - string
            - 'null'
        labels:
          type: array
          description: Null for a rest of several labels.
          items:
            anyOf:
            - type:
              - string
              - number
              - boolean
            - type: 'null'
        scores:
          type: array
          description: One per row and classifier. Only `top` leaves them out.
          items:
            type: array
            items:
              type: number
        distances:
          type: array
          description: score/‖w‖, or null where w = 0.
          items:
            type: array
            items:
              type:
              - number
              - 'null'
        probabilities:
          type: array
          description: 'For a run that has them: rows × `probability_labels`.'
          items:
            type: array
            items:
              type: number
        probability_labels:
          type: array
          description: What the probabilities stand for.
          items:
            type:
            - string
            - number
            - boolean
        top:
          type: array
          description: If asked for, in place of scores, distances and probabilities. Likeliest first.
          items:
            type: array
            items:
              $ref: '#/components/schemas/LikelyLabel'
        unsure:
          type: array
          description: For each row, whether its label is below `min_probability`.
          items:
            type: boolean
        contributions:
          type: array
          description: 'If included: the ten largest parts of each row''s score, in order, and then the
            rest.'
          items:
            type: array
            items:
              $ref: '#/components/schemas/Contribution'
        base_scores:
          description: With a row's contributions, this adds up to its score.
          type: array
          items:
            type: number
        explained_labels:
          type: array
          description: For each row, the label that a contribution above 0 speaks for.
          items:
            type:
            - string
            - number
            - boolean
        warnings:
          type: array
          description: About the columns whose cells differ from those of training.
          items:
            type: string
      required:
      - labels
      - warnings
      additionalProperties: true
    ModelVersion:
      type: object
      properties:
        name:
          type: string
        version:
          type: integer
          description: Never used twice for one name.
        run_id:
          type: string
        available:
          type: boolean
          description: False once its run is deleted. It can then serve no more.
        cause:
          type:
          - string
          - 'null'
          enum:
          - switch
          - rollback
          - feedback
          - null
          description: What made it. Null if 0.1.0 did.
        rollback_to:
          type:
          - integer
          - 'null'
          description: For a rollback, the version that it went back to.
        key:
          type:
          - string
          - 'null'
          description: The name of the key that asked for it.
        warnings:
          type: array
          description: How it differs, for its callers, from the one before.
          items:
            type: string
        created_at:
          type: string
          format: date-time
      required:
      - available
      - cause
      - created_at
      - key
      - name
      - rollback_to
      - run_id
      - version
      - warnings
      additionalProperties: true
    ModelPage:
      type: object
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/ModelVersion'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - models
      - next
      additionalProperties: true
    VersionPage:
      type: object
      properties:
        versions:
          type: array
          items:
            $ref: '#/components/schemas/ModelVersion'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - next
      - versions
      additionalProperties: true
    RollbackRequest:
      type: object
      properties:
        if_version:
          type:
          - integer
          - 'null'
          default: null
          minimum: 0
          maximum: 9007199254740992
          description: Refuse unless it is at this version; 0 if it is new.
        version:
          type:
          - integer
          - 'null'
          default: null
          minimum: 1
          maximum: 9007199254740992
          description: By default, the one before the current one.
      additionalProperties: false
    NamedPredictions:
      type: object
      properties:
        ids:
          type: array
          description: The rows' ids, if they have any.
          items:
            type:
            - string
            - 'null'
        labels:
          type: array
          description: Null for a rest of several labels.
          items:
            anyOf:
            - type:
              - string
              - number
              - boolean
            - type: 'null'
        scores:
          type: array
          description: One per row and classifier. Only `top` leaves them out.
          items:
            type: array
            items:
              type: number
        distances:
          type: array
          description: score/‖w‖, or null where w = 0.
          items:
            type: array
            items:
              type:
              - number
              - 'null'
        probabilities:
          type: array
          description: 'For a run that has them: rows × `probability_labels`.'
          items:
            type: array
            items:
              type: number
        probability_labels:
          type: array
          description: What the probabilities stand for.
          items:
            type:
            - string
            - number
            - boolean
        top:
          type: array
          description: If asked for, in place of scores, distances and probabilities. Likeliest first.
          items:
            type: array
            items:
              $ref: '#/components/schemas/LikelyLabel'
        unsure:
          type: array
          description: For each row, whether its label is below `min_probability`.
          items:
            type: boolean
        contributions:
          type: array
          description: 'If included: the ten largest parts of each row''s score, in order, and then the
            rest.'
          items:
            type: array
            items:
              $ref: '#/components/schemas/Contribution'
        base_scores:
          description: With a row's contributions, this adds up to its score.
          type: array
          items:
            type: number
        explained_labels:
          type: array
          description: For each row, the label that a contribution above 0 speaks for.
          items:
            type:
            - string
            - number
            - boolean
        warnings:
          type: array
          description: About the columns whose cells differ from those of training.
          items:
            type: string
        version:
          type: integer
          description: The version that gave this answer.
        run_id:
          type: string
      required:
      - labels
      - run_id
      - version
      - warnings
      additionalProperties: true
    ServerMetadata:
      type: object
      properties:
        name:
          type: string
        version:
          type: string
        extensions:
          type: array
          items:
            type: string
      required:
      - extensions
      - name
      - version
      additionalProperties: true
    InferenceError:
      type: object
      properties:
        error:
          type: string
      required:
      - error
      additionalProperties: true
    ServerLive:
      type: object
      properties:
        live:
          type: boolean
      required:
      - live
      additionalProperties: true
    ServerReady:
      type: object
      properties:
        ready:
          type: boolean
      required:
      - ready
      additionalProperties: true
    TensorMetadata:
      type: object
      properties:
        name:
          type: string
        datatype:
          type: string
        shape:
          type: array
          items:
            type: integer
      required:
      - datatype
      - name
      - shape
      additionalProperties: true
    InputColumn:
      type: object
      properties:
        name:
          type: string
        categories:
          type:
          - array
          - 'null'
          description: Null for a column of numbers, dates or text.
          items:
            type: string
        text:
          type: boolean
          description: True for a column of free text.
        date:
          type: boolean
          description: True for a column of dates.
        optional:
          type: boolean
          description: True for the last columns, if they may all be left out.
      required:
      - categories
      - name
      additionalProperties: true
    ModelMetadata:
      type: object
      properties:
        name:
          type: string
        versions:
          type: array
          description: Those whose run still exists.
          items:
            type: string
        platform:
          type: string
        inputs:
          type: array
          items:
            $ref: '#/components/schemas/TensorMetadata'
        outputs:
          type: array
          items:
            $ref: '#/components/schemas/TensorMetadata'
        columns:
          type:
          - array
          - 'null'
          description: Those of `features`, in order. Null past 10,000 unnamed ones.
          items:
            $ref: '#/components/schemas/InputColumn'
        labels:
          type: array
          description: In the order of the columns of `probabilities`.
          items:
            type:
            - string
            - number
            - boolean
      required:
      - columns
      - inputs
      - labels
      - name
      - outputs
      - platform
      - versions
      additionalProperties: true
    ModelReady:
      type: object
      properties:
        ready:
          type: boolean
        name:
          type: string
      required:
      - name
      - ready
      additionalProperties: true
    InferInput:
      type: object
      properties:
        name:
          type: string
          enum:
          - features
        shape:
          type: array
          description: '[rows, columns]'
          items:
            type: integer
            minimum: 0
            maximum: 9007199254740992
        datatype:
          type: string
          enum:
          - BOOL
          - UINT8
          - UINT16
          - UINT32
          - UINT64
          - INT8
          - INT16
          - INT32
          - INT64
          - FP16
          - FP32
          - FP64
          - BYTES
          description: JSON numbers are rounded to it. A model with categories or text takes `BYTES`.
        parameters:
          type:
          - object
          - 'null'
          default: null
          description: '`binary_data_size` takes the place of `data`. Others are ignored.'
          additionalProperties: {}
        data:
          default: null
          description: Flat, or row by row. Null is a missing cell.
          anyOf:
          - type: array
            items:
              anyOf:
              - type:
                - number
                - string
                - boolean
                - 'null'
              - type: array
                items:
                  type:
                  - number
                  - string
                  - boolean
                  - 'null'
          - type: 'null'
      required:
      - datatype
      - name
      - shape
      additionalProperties: false
    InferRequestedOutput:
      type: object
      properties:
        name:
          type: string
          enum:
          - labels
          - scores
          - probabilities
          description: '`scores` are rows × classifiers, and `probabilities` rows × labels, if the run
            has them.'
        parameters:
          type:
          - object
          - 'null'
          default: null
          description: '`binary_data` asks for it in binary. Others are ignored.'
          additionalProperties: {}
      required:
      - name
      additionalProperties: false
    InferRequest:
      type: object
      properties:
        id:
          type:
          - string
          - 'null'
          default: null
          description: Is sent back.
        model_name:
          type:
          - string
          - 'null'
          default: null
          description: KServe's client sends it. The path counts.
        parameters:
          type:
          - object
          - 'null'
          default: null
          description: '`binary_data_output` asks for all outputs in binary. `strict` refuses the rows
            that would get a warning. Others are ignored.'
          additionalProperties: {}
        inputs:
          minItems: 1
          maxItems: 1
          type: array
          items:
            $ref: '#/components/schemas/InferInput'
        outputs:
          default: null
          description: By default, all that it has.
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/InferRequestedOutput'
      required:
      - inputs
      additionalProperties: false
    InferOutput:
      type: object
      properties:
        name:
          type: string
        datatype:
          type: string
        shape:
          type: array
          items:
            type: integer
        data:
          type: array
          description: Flat.
          items:
            type:
            - string
            - number
            - boolean
      required:
      - data
      - datatype
      - name
      - shape
      additionalProperties: true
    InferResponse:
      type: object
      properties:
        model_name:
          type: string
        model_version:
          type: string
        id:
          type: string
        parameters:
          description: '`warnings` names the columns with odd cells.'
          type: object
          additionalProperties: true
        outputs:
          type: array
          items:
            $ref: '#/components/schemas/InferOutput'
      required:
      - model_name
      - model_version
      - outputs
      additionalProperties: true
    ColumnDrift:
      type: object
      properties:
        column:
          type: string
          description: Its name. The model's score is the column `(score)`.
        distance:
          type: number
          description: From 0, if its cells are spread as in training, to 1, if they share nothing.
        drifted:
          type: boolean
          description: Whether the distance matters, and is more than chance explains.
        change:
          type:
          - string
          - 'null'
          description: What has changed most, in words, if it has drifted.
      required:
      - change
      - column
      - distance
      - drifted
      additionalProperties: true
    ModelDrift:
      type: object
      properties:
        n_rows:
          type: integer
          description: The rows that were compared with those of training.
        drifted:
          type: boolean
          description: Whether any column has.
        columns:
          type: array
          description: Those that have drifted come first, and then the most distant.
          items:
            $ref: '#/components/schemas/ColumnDrift'
        name:
          type: string
        version:
          type: integer
        run_id:
          type: string
        first_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When the oldest of the rows were counted.
        last_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When the newest were.
      required:
      - columns
      - drifted
      - first_at
      - last_at
      - n_rows
      - name
      - run_id
      - version
      additionalProperties: true
    GuardRequest:
      type: object
      properties:
        dataset_id:
          type:
          - string
          - 'null'
          default: null
          description: Rows that no version trains on, with labels that you trust. Two runs are compared
            on those that neither was trained on. Without it, the guard goes by the rows that the model
            already knew.
        metric:
          type:
          - string
          - 'null'
          default: null
          enum:
          - accuracy
          - balanced_accuracy
          - f1
          - roc_auc
          - average_precision
          - log_loss
          - null
          description: By default accuracy. On the known rows, a run with class weights or a fixed threshold
            gets balanced accuracy, one whose threshold maximizes a figure gets that, and one with any
            other threshold gets average precision.
        max_drop:
          type:
          - number
          - 'null'
          default: null
          minimum: 0.0
          description: By how much a new version may be worse. By default 0.01 on a dataset, and 0.02
            on the known rows, where a drop must also be more than chance explains. 1 lets everything
            through, except by `log_loss`.
      additionalProperties: false
    NewGuard:
      type: object
      properties:
        dataset_id:
          type:
          - string
          - 'null'
          description: Null if it goes by the rows that the model already knew.
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - f1
          - roc_auc
          - average_precision
          - log_loss
        max_drop:
          type: number
        warnings:
          type: array
          description: If the model was trained on some of its rows.
          items:
            type: string
      required:
      - dataset_id
      - max_drop
      - metric
      additionalProperties: true
    Guard:
      type: object
      properties:
        dataset_id:
          type:
          - string
          - 'null'
          description: Null if it goes by the rows that the model already knew.
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - f1
          - roc_auc
          - average_precision
          - log_loss
        max_drop:
          type: number
      required:
      - dataset_id
      - max_drop
      - metric
      additionalProperties: true
    PointRequest:
      type: object
      properties:
        if_version:
          type:
          - integer
          - 'null'
          default: null
          minimum: 0
          maximum: 9007199254740992
          description: Refuse unless it is at this version; 0 if it is new.
        run_id:
          type: string
          description: One that succeeded, or was cancelled after it began.
        force:
          type: boolean
          default: false
          description: Switch although the columns or labels differ, or the guard refuses.
      required:
      - run_id
      additionalProperties: false
    FeedbackRequest:
      type: object
      properties:
        features:
          description: Rows, as for predict.
          type: array
          items:
            anyOf:
            - type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            - type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
        labels:
          description: The right one for each, even where the model answers null for the rest. One that
            the model does not know is refused.
          type: array
          items:
            type:
            - string
            - number
            - boolean
      required:
      - features
      - labels
      additionalProperties: false
    Feedback:
      type: object
      properties:
        id:
          type: string
        model:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        error:
          type:
          - string
          - 'null'
        outcome:
          type:
          - string
          - 'null'
          enum:
          - published
          - held
          - null
          description: '`held` if the model''s guard refused what it gave.'
        version:
          type:
          - integer
          - 'null'
          description: The one that it was published in.
        run_id:
          type:
          - string
          - 'null'
          description: The run that learned it, even if that was held.
        n_rows:
          type: integer
        errors_before:
          type:
          - integer
          - 'null'
          description: How many of them the model had wrong before.
        warnings:
          type: array
          description: Such as of new categories, which the model learns.
          items:
            type: string
        explanation:
          type:
          - string
          - 'null'
          description: What became of it, and if it was held, why.
        key:
          type:
          - string
          - 'null'
          description: The name of the key that sent it.
        created_at:
          type: string
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
      required:
      - created_at
      - error
      - errors_before
      - explanation
      - finished_at
      - id
      - key
      - model
      - n_rows
      - outcome
      - run_id
      - status
      - version
      - warnings
      additionalProperties: true
    FeedbackPage:
      type: object
      properties:
        feedback:
          type: array
          items:
            $ref: '#/components/schemas/Feedback'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - feedback
      - next
      additionalProperties: true
    EvaluateRequest:
      type: object
      properties:
        dataset_id:
          type: string
          description: A dataset with the run's columns.
        by:
          type:
          - string
          - 'null'
          default: null
          minLength: 1
          maxLength: 500
          description: 'A column of the dataset, which need not be a feature. The answer gains `groups`.
            On the dataset that a run has held rows out of, only those rows are measured: see `is_held_out`.
            To compare by a column that training dropped, upload the rows with `like` and `keep`.'
        max_seconds:
          type: number
          default: 300.0
          maximum: 86400.0
          description: How long it may take from this request on.
          exclusiveMinimum: 0.0
      required:
      - dataset_id
      additionalProperties: false
    CostFigures:
      type: object
      properties:
        cost:
          type: number
          description: 'With `costs`: the mean cost of a row.'
        cost_interval:
          description: Its 95% interval on new rows.
          type: array
          items:
            type: number
        baseline_cost:
          type: number
          description: That of the cheaper of always saying yes and always no.
      required:
      - baseline_cost
      - cost
      - cost_interval
      additionalProperties: true
    GroupFigures:
      type: object
      properties:
        value:
          description: The rows' cell, or words for several. Null is a gap.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        kind:
          type: string
          enum:
          - value
          - band
          - other
          - missing
          description: '`band` is a range of values, and `other` all the rarer ones. Over 12 different
            numbers or dates go into up to 10 bands of about equal size. Of many other values, the 50
            commonest get a group each.'
        band:
          description: Its least and greatest value. Dates are seconds.
          type: array
          items:
            type: number
        n_rows:
          type: integer
        accuracy:
          type: number
        accuracy_interval:
          type: array
          items:
            type: number
        share_positive:
          type:
          - number
          - 'null'
          description: Of rows that have the positive label. Null with several classifiers.
        share_positive_interval:
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        share_flagged:
          type:
          - number
          - 'null'
          description: Of rows that are given it. Likewise.
        share_flagged_interval:
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        precision:
          type:
          - number
          - 'null'
          description: Likewise, and null if no row is flagged.
        precision_interval:
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        recall:
          type:
          - number
          - 'null'
          description: Likewise, and null if no row has the label.
        recall_interval:
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        false_positive_rate:
          type:
          - number
          - 'null'
          description: Likewise, and null if every row has it.
        false_positive_rate_interval:
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        roc_auc:
          type:
          - number
          - 'null'
          description: With several classifiers, their mean.
        roc_auc_interval:
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        log_loss:
          type:
          - number
          - 'null'
        log_loss_interval:
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        cost:
          type:
          - number
          - 'null'
          description: Of a row, if the run's threshold has costs.
        cost_interval:
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
      required:
      - accuracy
      - accuracy_interval
      - cost
      - cost_interval
      - false_positive_rate
      - false_positive_rate_interval
      - kind
      - log_loss
      - log_loss_interval
      - n_rows
      - precision
      - precision_interval
      - recall
      - recall_interval
      - roc_auc
      - roc_auc_interval
      - share_flagged
      - share_flagged_interval
      - share_positive
      - share_positive_interval
      - value
      additionalProperties: true
    ClassifierLosses:
      type: object
      properties:
        positive_label:
          type:
          - string
          - number
          - boolean
        loss:
          type:
          - number
          - 'null'
          description: L.
        distance_loss:
          type:
          - number
          - 'null'
          description: L/‖w‖, or null where w = 0.
      required:
      - distance_loss
      - loss
      - positive_label
      additionalProperties: true
    EvaluationJob:
      type: object
      properties:
        id:
          type: string
        run_id:
          type: string
        dataset_id:
          type: string
        by:
          type:
          - string
          - 'null'
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        error:
          type:
          - string
          - 'null'
        n_rows:
          type: integer
        evaluated_rows:
          type: integer
          description: How many of them are done.
        created_at:
          type: string
          format: date-time
        accuracy:
          type: number
        accuracy_interval:
          description: The 95% interval of the accuracy on new rows.
          type: array
          items:
            type: number
        baseline_accuracy:
          type: number
          description: Of always answering the commonest label of these rows.
        balanced_accuracy:
          type: number
          description: The mean recall of the labels that these rows have.
        positive_label:
          description: What the next three are about. Null with several classifiers.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        f1:
          type:
          - number
          - 'null'
          description: Of the positive label, or with several classifiers their mean.
        roc_auc:
          type:
          - number
          - 'null'
          description: Likewise. Null unless rows lie on both sides.
        average_precision:
          type:
          - number
          - 'null'
          description: Likewise.
        log_loss:
          type:
          - number
          - 'null'
          description: Null for a run that has no probabilities.
        labels:
          type: array
          description: In sort order. Null, first, is a rest of several.
          items:
            anyOf:
            - type:
              - string
              - number
              - boolean
            - type: 'null'
        confusion:
          description: '[i][j] counts the rows of labels[i] that are predicted as labels[j], each by its
            weight.'
          type: array
          items:
            type: array
            items:
              type: number
        per_label:
          type: array
          items:
            $ref: '#/components/schemas/LabelRates'
        copies:
          type: string
          enum:
          - auto
          - together
          - apart
          description: Whether most identical rows counted as one record.
        calibration:
          type: array
          description: By the probability of the positive label, or with several classifiers of the label
            that is answered. A band without rows is left out.
          items:
            $ref: '#/components/schemas/CalibrationBand'
        coverage:
          type: array
          description: For some levels of `min_probability`. Where a fit on fewer rows was measured in
            its place, the run itself tends to answer a little more.
          items:
            $ref: '#/components/schemas/CoverageLevel'
        threshold:
          description: If the run's threshold has costs.
          $ref: '#/components/schemas/CostFigures'
        groups:
          type: array
          description: With `by`.
          items:
            $ref: '#/components/schemas/GroupFigures'
        is_held_out:
          type: boolean
          description: With `by`. True on the run's own dataset, or the same file uploaded again, if the
            run has folds or a fraction. All figures and `n_rows` are then of its held-out rows, each
            as it was answered by a fit that had not seen it.
        loss:
          type:
          - number
          - 'null'
          description: Summed over the classifiers.
        distance_loss:
          type:
          - number
          - 'null'
          description: Summed over the classifiers.
        classifiers:
          type: array
          items:
            $ref: '#/components/schemas/ClassifierLosses'
        unseen_labels:
          type: array
          description: The dataset's labels that the run lacks.
          items:
            type:
            - string
            - number
            - boolean
        wrong_rows:
          description: The first 100 that are mispredicted.
          type: array
          items:
            type: integer
        wrong_ids:
          type: array
          description: 'If the dataset has ids: those of these rows.'
          items:
            type:
            - string
            - 'null'
        seen_rows:
          type: integer
          description: The rows that the run trained on, or on a copy of them or their group.
        sampled_rows:
          type: integer
          description: For a dataset that does not fit in memory. `roc_auc`, `average_precision`, the
            tables, `threshold`, `groups`, `seen_rows` and the interval's width are of a sample of so
            many rows. The other figures are of all rows.
        warnings:
          type: array
          items:
            type: string
      required:
      - by
      - created_at
      - dataset_id
      - error
      - evaluated_rows
      - id
      - n_rows
      - run_id
      - status
      additionalProperties: true
    Evaluation:
      type: object
      properties:
        id:
          type: string
        run_id:
          type: string
        dataset_id:
          type: string
        by:
          type:
          - string
          - 'null'
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        error:
          type:
          - string
          - 'null'
        n_rows:
          type: integer
        evaluated_rows:
          type: integer
          description: How many of them are done.
        created_at:
          type: string
          format: date-time
        accuracy:
          type: number
        accuracy_interval:
          description: The 95% interval of the accuracy on new rows.
          type: array
          items:
            type: number
        baseline_accuracy:
          type: number
          description: Of always answering the commonest label of these rows.
        balanced_accuracy:
          type: number
          description: The mean recall of the labels that these rows have.
        positive_label:
          description: What the next three are about. Null with several classifiers.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        f1:
          type:
          - number
          - 'null'
          description: Of the positive label, or with several classifiers their mean.
        roc_auc:
          type:
          - number
          - 'null'
          description: Likewise. Null unless rows lie on both sides.
        average_precision:
          type:
          - number
          - 'null'
          description: Likewise.
        log_loss:
          type:
          - number
          - 'null'
          description: Null for a run that has no probabilities.
        labels:
          type: array
          description: In sort order. Null, first, is a rest of several.
          items:
            anyOf:
            - type:
              - string
              - number
              - boolean
            - type: 'null'
        confusion:
          description: '[i][j] counts the rows of labels[i] that are predicted as labels[j], each by its
            weight.'
          type: array
          items:
            type: array
            items:
              type: number
        per_label:
          type: array
          items:
            $ref: '#/components/schemas/LabelRates'
        copies:
          type: string
          enum:
          - auto
          - together
          - apart
          description: Whether most identical rows counted as one record.
        calibration:
          type: array
          description: By the probability of the positive label, or with several classifiers of the label
            that is answered. A band without rows is left out.
          items:
            $ref: '#/components/schemas/CalibrationBand'
        coverage:
          type: array
          description: For some levels of `min_probability`. Where a fit on fewer rows was measured in
            its place, the run itself tends to answer a little more.
          items:
            $ref: '#/components/schemas/CoverageLevel'
        threshold:
          description: If the run's threshold has costs.
          $ref: '#/components/schemas/CostFigures'
        groups:
          type: array
          description: With `by`.
          items:
            $ref: '#/components/schemas/GroupFigures'
        is_held_out:
          type: boolean
          description: With `by`. True on the run's own dataset, or the same file uploaded again, if the
            run has folds or a fraction. All figures and `n_rows` are then of its held-out rows, each
            as it was answered by a fit that had not seen it.
        loss:
          type:
          - number
          - 'null'
          description: Summed over the classifiers.
        distance_loss:
          type:
          - number
          - 'null'
          description: Summed over the classifiers.
        classifiers:
          type: array
          items:
            $ref: '#/components/schemas/ClassifierLosses'
        unseen_labels:
          type: array
          description: The dataset's labels that the run lacks.
          items:
            type:
            - string
            - number
            - boolean
        wrong_rows:
          description: The first 100 that are mispredicted.
          type: array
          items:
            type: integer
        wrong_ids:
          type: array
          description: 'If the dataset has ids: those of these rows.'
          items:
            type:
            - string
            - 'null'
        seen_rows:
          type: integer
          description: The rows that the run trained on, or on a copy of them or their group.
        sampled_rows:
          type: integer
          description: For a dataset that does not fit in memory. `roc_auc`, `average_precision`, the
            tables, `threshold`, `groups`, `seen_rows` and the interval's width are of a sample of so
            many rows. The other figures are of all rows.
        warnings:
          type: array
          items:
            type: string
      required:
      - accuracy
      - accuracy_interval
      - average_precision
      - balanced_accuracy
      - baseline_accuracy
      - by
      - classifiers
      - confusion
      - created_at
      - dataset_id
      - distance_loss
      - error
      - evaluated_rows
      - f1
      - id
      - labels
      - log_loss
      - loss
      - n_rows
      - per_label
      - positive_label
      - roc_auc
      - run_id
      - status
      - unseen_labels
      - wrong_rows
      additionalProperties: true
    EvaluationPage:
      type: object
      properties:
        evaluations:
          type: array
          items:
            $ref: '#/components/schemas/EvaluationJob'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - evaluations
      - next
      additionalProperties: true
    ScoringRequest:
      type: object
      properties:
        dataset_id:
          type: string
          description: The dataset to score. Its labels play no part.
        model:
          type: string
          description: The name of the model to score with.
        run_id:
          type: string
          description: A run, in place of `model`.
        version:
          type: integer
          minimum: 1
          maximum: 9007199254740992
          description: With `model`. By default, the current one.
        reasons:
          type: integer
          minimum: 0
          maximum: 10
          description: How many reasons each row is to get.
        top:
          type: integer
          minimum: 1
          maximum: 9007199254740992
          description: The same as the query parameter.
        min_probability:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: The same as the query parameter.
        strict:
          type: boolean
          description: The same as the query parameter.
        max_seconds:
          type: number
          maximum: 86400.0
          description: How long it may work. By default, 3,600.
          exclusiveMinimum: 0.0
        name:
          type:
          - string
          - 'null'
          default: null
          maxLength: 1000
          description: Any text to know it by. By default, the file's name.
      required:
      - dataset_id
      additionalProperties: false
    Drift:
      type: object
      properties:
        n_rows:
          type: integer
          description: The rows that were compared with those of training.
        drifted:
          type: boolean
          description: Whether any column has.
        columns:
          type: array
          description: Those that have drifted come first, and then the most distant.
          items:
            $ref: '#/components/schemas/ColumnDrift'
      required:
      - columns
      - drifted
      - n_rows
      additionalProperties: true
    Scoring:
      type: object
      properties:
        id:
          type: string
        name:
          type:
          - string
          - 'null'
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        error:
          type:
          - string
          - 'null'
        run_id:
          type: string
          description: The run that scores all its rows.
        model:
          type:
          - string
          - 'null'
        version:
          type:
          - integer
          - 'null'
          description: The model's version when the scoring was asked for.
        dataset_id:
          type:
          - string
          - 'null'
        progress:
          type: number
          description: From 0 to 1.
        n_rows:
          type: integer
          description: The rows so far, those that failed among them.
        n_failed:
          type: integer
          description: The rows that have an `error` in place of a label.
        n_warned:
          type: integer
          description: The rows that have a label and a `warning`.
        warnings:
          type: array
          items:
            type: string
        drift:
          description: Null until it has succeeded, or if the run has no summary.
          anyOf:
          - $ref: '#/components/schemas/Drift'
          - type: 'null'
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - dataset_id
      - drift
      - error
      - id
      - model
      - n_failed
      - n_rows
      - n_warned
      - name
      - progress
      - run_id
      - status
      - version
      - warnings
      additionalProperties: true
    ScoringPage:
      type: object
      properties:
        scorings:
          type: array
          items:
            $ref: '#/components/schemas/Scoring'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - next
      - scorings
      additionalProperties: true
    ScoredRowPage:
      type: object
      properties:
        rows:
          description: Each has the columns of the CSV file.
          type: array
          items:
            type: object
            additionalProperties:
              type:
              - number
              - string
              - boolean
              - 'null'
        next:
          type:
          - string
          - 'null'
      required:
      - next
      - rows
      additionalProperties: true
    ExportedCalibration:
      type: object
      properties:
        slopes:
          description: Each classifier adds slope × score to its label's logit.
          type: array
          items:
            type: number
        offsets:
          description: Each label's logit starts here. Their softmax is the answer.
          type: array
          items:
            type: number
        label_weights:
          description: If given, answer the label whose probability times its weight here is highest.
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
      required:
      - label_weights
      - offsets
      - slopes
      additionalProperties: true
    CategoryColumn:
      type: object
      properties:
        column:
          type: integer
        values:
          type: array
          description: Each becomes a feature of 0 or 1, unless `tables` hold it. Null is a missing cell.
          items:
            type:
            - string
            - 'null'
      required:
      - column
      - values
      additionalProperties: true
    DateColumn:
      type: object
      properties:
        column:
          type: integer
          description: Its cell is seconds since 1970. Its features come before those of text.
        parts:
          type: array
          description: Of `month`, `weekday` and `hour`, which make 12, 7 and 24 features of 0 or 1. They
            count from January, Monday and midnight.
          items:
            type: string
        has_gaps:
          type: boolean
          description: If true, a last feature is 1 for a missing cell.
      required:
      - column
      - has_gaps
      - parts
      additionalProperties: true
    TextColumn:
      type: object
      properties:
        column:
          type: integer
        terms:
          type: array
          description: Each becomes a feature, after those of the other columns.
          items:
            type: string
        idf:
          type: array
          items:
            type: number
      required:
      - column
      - idf
      - terms
      additionalProperties: true
    SparseVector:
      type: object
      properties:
        indices:
          type: array
          items:
            type: integer
        values:
          type: array
          items:
            type: number
      required:
      - indices
      - values
      additionalProperties: true
    ExportedLandmarks:
      type: object
      properties:
        kernel:
          $ref: '#/components/schemas/Kernel'
        rows:
          type: array
          description: In the features that the steps before give. With `tables`, only in those of numbers
            and categories, which then have no weights of their own.
          items:
            $ref: '#/components/schemas/SparseVector'
        factor:
          type: array
          description: L. The features f solve L·f = the kernel values.
          items:
            type: array
            items:
              type: number
      required:
      - factor
      - kernel
      - rows
      additionalProperties: true
    ExportedEncoding:
      type: object
      properties:
        n_columns:
          type: integer
        column_names:
          type:
          - array
          - 'null'
          items:
            type: string
        means:
          description: By column, for a missing number.
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        fills_gaps:
          type: boolean
          description: If false, the service refuses a missing number.
        detected:
          description: How the training file was read, by which new rows are read.
          type: object
          additionalProperties: true
        categories:
          type: array
          items:
            $ref: '#/components/schemas/CategoryColumn'
        width:
          type: integer
          description: How many features the columns become, besides any `tables`.
        centre:
          description: A feature is (x − centre)/scale.
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        scale:
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        dates:
          type: array
          items:
            $ref: '#/components/schemas/DateColumn'
        text:
          type: array
          items:
            $ref: '#/components/schemas/TextColumn'
        landmarks:
          anyOf:
          - $ref: '#/components/schemas/ExportedLandmarks'
          - type: 'null'
      required:
      - categories
      - centre
      - column_names
      - dates
      - detected
      - fills_gaps
      - landmarks
      - means
      - n_columns
      - scale
      - text
      - width
      additionalProperties: true
    ExportedAxis:
      type: object
      properties:
        column:
          type: integer
        name:
          type: string
        knots:
          description: Values are straight between two knots, and flat beyond the outermost.
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        categories:
          type:
          - array
          - 'null'
          description: All others, seen or not, share the slot after these.
          items:
            type: string
      required:
      - categories
      - column
      - knots
      - name
      additionalProperties: true
    ExportedTable:
      type: object
      properties:
        axes:
          type: array
          description: One for a column, and two for a pair.
          items:
            $ref: '#/components/schemas/ExportedAxis'
        values:
          type: array
          description: For each classifier, what each slot adds to its score. With two axes there is a
            value for each two slots, and those of the second axis run fastest.
          items:
            type: array
            items:
              type: number
      required:
      - axes
      - values
      additionalProperties: true
    ExportedClassifier:
      type: object
      properties:
        positive_label:
          type:
          - string
          - number
          - boolean
        bias:
          type: number
        weights:
          description: Null with a kernel, and past 10,000 features.
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
        sparse_weights:
          description: Past 10,000 features, the non-zero weights.
          anyOf:
          - $ref: '#/components/schemas/SparseVector'
          - type: 'null'
        support:
          type:
          - array
          - 'null'
          description: The dual form's encoded rows.
          items:
            $ref: '#/components/schemas/SparseVector'
        coefficients:
          description: α·y for each of those.
          anyOf:
          - type: array
            items:
              type: number
          - type: 'null'
      required:
      - bias
      - coefficients
      - positive_label
      - sparse_weights
      - support
      - weights
      additionalProperties: true
    ExportedModel:
      type: object
      properties:
        format_version:
          type: integer
          description: 3. It rises whenever an older reader could predict wrongly.
        run_id:
          type: string
        labels:
          type: array
          items:
            type:
            - string
            - number
            - boolean
        negative_label:
          description: A lone classifier's answer up to `threshold_score`.
          anyOf:
          - type:
            - string
            - number
            - boolean
          - type: 'null'
        threshold_score:
          type: number
        calibration:
          description: For a run with validation.
          anyOf:
          - $ref: '#/components/schemas/ExportedCalibration'
          - type: 'null'
        encoding:
          $ref: '#/components/schemas/ExportedEncoding'
        tables:
          type:
          - array
          - 'null'
          description: For a run with `curves`.
          items:
            $ref: '#/components/schemas/ExportedTable'
        kernel:
          description: Null if it is linear.
          anyOf:
          - $ref: '#/components/schemas/Kernel'
          - type: 'null'
        classifiers:
          type: array
          items:
            $ref: '#/components/schemas/ExportedClassifier'
        summary:
          description: The ranges and bins of the training rows, for `novikoff.load` to warn by. No answer
            depends on it, and its form may change.
          type:
          - object
          - 'null'
          additionalProperties: true
      required:
      - calibration
      - classifiers
      - encoding
      - format_version
      - kernel
      - labels
      - negative_label
      - run_id
      - summary
      - tables
      - threshold_score
      additionalProperties: true
    ExportFormats:
      type: object
      properties:
        formats:
          type: array
          description: Those that this server can write for a run with these columns.
          items:
            type: string
      required:
      - formats
      additionalProperties: true
    Event:
      type: object
      properties:
        id:
          type: string
        type:
          type: string
        created_at:
          type: string
          format: date-time
        data:
          description: 'For work that has ended: its id, such as `run_id`, its `status` and `error`, and
            the ids of what it worked on. A sweep adds `best_run_id`, a scoring `n_rows` and `n_failed`,
            and feedback `outcome` and `version`. For `model.switched`: `name`, `version`, `run_id`, `cause`
            and `key`. For `model.drifted`, which comes once as a column begins to drift: `name`, `version`,
            `run_id`, `column`, `distance`, `change` and `n_rows`. For `webhook.disabled`: `webhook_id`
            and `reason`.'
          type: object
          additionalProperties: true
      required:
      - created_at
      - data
      - id
      - type
      additionalProperties: true
    EventPage:
      type: object
      properties:
        events:
          type: array
          items:
            $ref: '#/components/schemas/Event'
        next:
          type: string
          description: 'Never null: it is the `cursor` for whatever comes next.'
      required:
      - events
      - next
      additionalProperties: true
    WebhookRequest:
      type: object
      properties:
        url:
          type: string
          maxLength: 2000
          description: Its host must be among NOVIKOFF_WEBHOOK_HOSTS.
        types:
          type:
          - array
          - 'null'
          default: null
          minItems: 1
          maxItems: 22
          description: By default, all.
          items:
            type: string
            enum:
            - run.succeeded
            - run.failed
            - run.cancelled
            - sweep.succeeded
            - sweep.failed
            - sweep.cancelled
            - audit.succeeded
            - audit.failed
            - audit.cancelled
            - evaluation.succeeded
            - evaluation.failed
            - evaluation.cancelled
            - scoring.succeeded
            - scoring.failed
            - scoring.cancelled
            - feedback.published
            - feedback.held
            - feedback.failed
            - feedback.cancelled
            - model.switched
            - model.drifted
            - webhook.disabled
      required:
      - url
      additionalProperties: false
    NewWebhook:
      type: object
      properties:
        id:
          type: string
        url:
          type: string
        types:
          type:
          - array
          - 'null'
          items:
            type: string
        failures:
          type: integer
          description: How often its next event has been tried in vain.
        next_attempt_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null unless it is to be tried again.
        disabled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null unless it is disabled, and is sent nothing.
        disabled_reason:
          type:
          - string
          - 'null'
        created_at:
          type: string
          format: date-time
        secret:
          type:
          - string
          - 'null'
          description: It is shown only this once, and so is null in a retry's answer.
      required:
      - created_at
      - disabled_at
      - disabled_reason
      - failures
      - id
      - next_attempt_at
      - secret
      - types
      - url
      additionalProperties: true
    Webhook:
      type: object
      properties:
        id:
          type: string
        url:
          type: string
        types:
          type:
          - array
          - 'null'
          items:
            type: string
        failures:
          type: integer
          description: How often its next event has been tried in vain.
        next_attempt_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null unless it is to be tried again.
        disabled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null unless it is disabled, and is sent nothing.
        disabled_reason:
          type:
          - string
          - 'null'
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - disabled_at
      - disabled_reason
      - failures
      - id
      - next_attempt_at
      - types
      - url
      additionalProperties: true
    WebhookPage:
      type: object
      properties:
        webhooks:
          type: array
          items:
            $ref: '#/components/schemas/Webhook'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - next
      - webhooks
      additionalProperties: true
    EnableRequest:
      type: object
      properties:
        skip:
          type: string
          default: none
          enum:
          - none
          - first
          - all
          description: Which of the events that wait are not to be sent. `first` is the one that failed.
      additionalProperties: false
    EnabledWebhook:
      type: object
      properties:
        id:
          type: string
        url:
          type: string
        types:
          type:
          - array
          - 'null'
          items:
            type: string
        failures:
          type: integer
          description: How often its next event has been tried in vain.
        next_attempt_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null unless it is to be tried again.
        disabled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null unless it is disabled, and is sent nothing.
        disabled_reason:
          type:
          - string
          - 'null'
        created_at:
          type: string
          format: date-time
        pruned_events:
          type: integer
          description: Those of any type that retention deleted while it was disabled.
      required:
      - created_at
      - disabled_at
      - disabled_reason
      - failures
      - id
      - next_attempt_at
      - pruned_events
      - types
      - url
      additionalProperties: true
    Delivery:
      type: object
      properties:
        id:
          type: string
        event_id:
          type: string
        type:
          type: string
        attempt:
          type: integer
        status:
          type: string
          description: '`delivered`, `retrying`, or `abandoned`, which disables the webhook.'
        response_status:
          type:
          - integer
          - 'null'
          description: Null if there was no answer.
        error:
          type:
          - string
          - 'null'
        created_at:
          type: string
          format: date-time
      required:
      - attempt
      - created_at
      - error
      - event_id
      - id
      - response_status
      - status
      - type
      additionalProperties: true
    DeliveryPage:
      type: object
      properties:
        deliveries:
          type: array
          items:
            $ref: '#/components/schemas/Delivery'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - deliveries
      - next
      additionalProperties: true
    KeyRequest:
      type: object
      properties:
        name:
          type: string
          pattern: ^[!-~]([ -~]{0,98}[!-~])?$
          description: What logs and a model's history call it.
        role:
          type: string
          enum:
          - metrics
          - predict
          - read
          - write
          - admin
        workspace:
          type:
          - string
          - 'null'
          default: null
          pattern: ^[a-z0-9][a-z0-9_-]{0,63}$
          description: By default the caller's. Naming a new one makes it.
      required:
      - name
      - role
      additionalProperties: false
    NewKey:
      type: object
      properties:
        name:
          type:
          - string
          - 'null'
          description: Null on a server that asks for no key.
        role:
          type: string
          enum:
          - metrics
          - predict
          - read
          - write
          - admin
        workspace:
          type: string
        id:
          type: string
        created_at:
          type: string
          format: date-time
        key:
          type:
          - string
          - 'null'
          description: It is shown only this once, and so is null in a retry's answer.
      required:
      - created_at
      - id
      - key
      - name
      - role
      - workspace
      additionalProperties: true
    Key:
      type: object
      properties:
        name:
          type:
          - string
          - 'null'
          description: Null on a server that asks for no key.
        role:
          type: string
          enum:
          - metrics
          - predict
          - read
          - write
          - admin
        workspace:
          type: string
        id:
          type: string
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - id
      - name
      - role
      - workspace
      additionalProperties: true
    KeyPage:
      type: object
      properties:
        keys:
          type: array
          items:
            $ref: '#/components/schemas/Key'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - keys
      - next
      additionalProperties: true
    Caller:
      type: object
      properties:
        name:
          type:
          - string
          - 'null'
          description: Null on a server that asks for no key.
        role:
          type: string
          enum:
          - metrics
          - predict
          - read
          - write
          - admin
        workspace:
          type: string
      required:
      - name
      - role
      - workspace
      additionalProperties: true
    Job:
      type: object
      properties:
        id:
          type: string
          description: That of the run, the sweep or whatever else it is.
        kind:
          type: string
          description: Such as `run`, `sweep`, `audit`, `scoring` or `bound`.
        workspace:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - id
      - kind
      - status
      - workspace
      additionalProperties: true
    JobPage:
      type: object
      properties:
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/Job'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, if any.
      required:
      - jobs
      - next
      additionalProperties: true
    Health:
      type: object
      properties:
        status:
          type: string
          description: Always `ok`.
      required:
      - status
      additionalProperties: true
    Readiness:
      type: object
      properties:
        status:
          type: string
          description: Always `ok`.
        compiling:
          type: array
          description: The loops that it is still compiling. Work that needs them waits.
          items:
            type: string
      required:
      - status
      additionalProperties: true
  responses:
    UNPROCESSABLE_ENTITY:
      description: Unprocessable Entity
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    BAD_REQUEST:
      description: Bad Request
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    NOT_FOUND:
      description: Not Found
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    LENGTH_REQUIRED:
      description: Length Required
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    REQUEST_ENTITY_TOO_LARGE:
      description: Request Entity Too Large
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    DEFAULT_ERROR:
      description: Any other error
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    CONFLICT:
      description: Conflict
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    TOO_MANY_REQUESTS:
      description: Too Many Requests
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    SERVICE_UNAVAILABLE:
      description: Service Unavailable
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: A stored key, or one of NOVIKOFF_API_KEYS. A server with none asks for none.
servers:
- url: .
