@echo off
rem Takes the place of Kettle's Pan.bat.
setlocal DisableDelayedExpansion
set SAMOVAR_BATCH_LINE=%*
node "%~dp0..\dist\pan.js"
exit /b %errorlevel%
