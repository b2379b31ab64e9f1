from common import logged

from multirank.study.training import compile_kernels

with logged(snakemake):
    compile_kernels()
