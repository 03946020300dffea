@echo off
rem Limpid goes last, so that a cudaDecon that is already on the PATH keeps its name.
set "PATH=%PATH%;%~dp0"
title Limpid Command Prompt
limpid --help
