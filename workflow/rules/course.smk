# Every dataset's result in, the instructor's pages out.


rule summary:
    input:
        plan.each(rules.fit.output.result).values(),
        plan.records,
    output:
        report("results/summary.csv", category="Class", labels={"Table": "Each file's result"}),
    localrule: True
    threads: claimed_cores
    params:
        fingerprint=lambda _: plan.course_fingerprint("summary"),
    run:
        runner.course_step("summary")


rule students:
    input:
        rules.summary.input,
    output:
        report("results/students.csv", category="Class", labels={"Table": "Each student's mark"}),
    localrule: True
    threads: claimed_cores
    params:
        fingerprint=lambda _: plan.course_fingerprint("students"),
    run:
        runner.course_step("students")


rule workbook:
    input:
        rules.summary.input,
    output:
        # Not removed beforehand: someone may have saved marks in it since the run began.
        update("results/summary.xlsx"),
    localrule: True
    threads: claimed_cores
    params:
        fingerprint=lambda _: plan.course_fingerprint("workbook"),
    run:
        runner.course_step("workbook")


rule index:
    input:
        plan.each(rules.fit.output.analysis).values(),
        plan.records,
    output:
        "results/index.html",
    localrule: True
    threads: claimed_cores
    params:
        fingerprint=lambda _: plan.course_fingerprint("index"),
    run:
        runner.course_step("index")


rule lab:
    input:
        lambda wildcards: list(plan.each(rules.report.output.pdf, wildcards.lab).values()),
    output:
        "results/labs/{lab}.pdf",
    localrule: True
    threads: claimed_cores
    params:
        fingerprint=lambda wildcards: plan.course_fingerprint("lab", wildcards.lab),
    run:
        runner.course_step("lab", wildcards.lab)


rule archive:
    input:
        plan.output_files(),
    output:
        "archive.zip",
    localrule: True
    params:
        fingerprint=lambda _: plan.archive_fingerprint(),
    run:
        from labreport.archive.packing import pack

        pack(Path(), Path(output[0]))
