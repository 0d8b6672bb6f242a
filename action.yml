name: Profscope
description: Compares the speed of two commands, comments on the pull request, and fails if a limit is exceeded.

inputs:
  before:
    description: The earlier command, such as `cd before && ./benchmark`.
    required: true
  after:
    description: The command to judge.
    required: true
  options:
    description: Further options of `profscope compare`, such as `--fail-above 5`. Quotation marks keep words together.
    default: ""
  name:
    description: Names the attached report, and marks the comment. Each use in one workflow needs its own.
    default: profscope
  token:
    description: Downloads the tool and writes the comment.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0, or 1 if a limit is exceeded, or 2 if it could not be judged.
    value: ${{ steps.compare.outputs.exit-code }}

# Every input reaches a script as a variable, so that no text of it can become a command.
runs:
  using: composite
  steps:
    - name: Install
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        case $RUNNER_OS-$RUNNER_ARCH in
          Linux-X64) target=x86_64-unknown-linux-gnu ;;
          Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
          macOS-ARM64) target=aarch64-apple-darwin ;;
          Windows-X64) target=x86_64-pc-windows-msvc ;;
          *) echo "Profscope has no release for $RUNNER_OS on $RUNNER_ARCH." >&2 && exit 2 ;;
        esac
        # A branch or a commit gets the latest release.
        if [[ $REF != v[0-9]* ]]; then REF=; fi
        mkdir -p "$RUNNER_TEMP/profscope/tool" && cd "$RUNNER_TEMP/profscope"
        gh release download ${REF:+"$REF"} --repo "$REPOSITORY" --pattern "*-$target.tar.gz" --clobber --output tool.tar.gz
        tar -xzf tool.tar.gz -C tool --strip-components 1
        echo "$RUNNER_TEMP/profscope/tool" >> "$GITHUB_PATH"

    - name: Compare
      id: compare
      shell: bash
      env:
        BEFORE: ${{ inputs.before }}
        AFTER: ${{ inputs.after }}
        OPTIONS: ${{ inputs.options }}
      run: |
        folder=$RUNNER_TEMP/profscope options=() status=0
        rm -f "$folder/report.html"
        # xargs parts the words as a shell would, and expands nothing.
        words=$(xargs -n 1 printf '%s\n' <<< "$OPTIONS")
        while read -r word; do if [ -n "$word" ]; then options+=("$word"); fi; done <<< "$words"
        profscope compare --format markdown -o "$folder/report.html" "${options[@]}" -- "$BEFORE" "$AFTER" > "$folder/comment.md" || status=$?
        [ -s "$folder/comment.md" ] || echo "**Not judged:** The commands could not be compared. The log of the job says why." > "$folder/comment.md"
        echo "exit-code=$status" >> "$GITHUB_OUTPUT"

    - uses: actions/upload-artifact@v4
      id: report
      with:
        name: ${{ inputs.name }}
        path: ${{ runner.temp }}/profscope/report.html
        if-no-files-found: ignore

    - name: Comment
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        ISSUES: repos/${{ github.repository }}/issues
        NUMBER: ${{ github.event.pull_request.number }}
        MARKER: <!-- ${{ inputs.name }} -->
        REPORT: ${{ steps.report.outputs.artifact-url }}
      run: |
        cd "$RUNNER_TEMP/profscope"
        [ -z "$REPORT" ] || printf '\n[Download the report](%s), unpack it and open it in a browser.\n' "$REPORT" >> comment.md
        printf '\n%s\n' "$MARKER" >> comment.md
        cat comment.md >> "$GITHUB_STEP_SUMMARY"
        [ -n "$NUMBER" ] || exit 0
        ours='.[] | select(.user.login == "github-actions[bot]" and (.body | contains(env.MARKER))) | .id'
        id=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours" | tail -n 1) || id=
        if [ -n "$id" ]; then request=(PATCH "$ISSUES/comments/$id"); else request=(POST "$ISSUES/$NUMBER/comments"); fi
        gh api --silent --method "${request[@]}" --field body=@comment.md || echo "The result is in the job's summary."

    - name: Judge
      shell: bash
      env:
        STATUS: ${{ steps.compare.outputs.exit-code }}
      run: exit "$STATUS"
