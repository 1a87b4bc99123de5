@echo off
rem Takes the place of Kettle's Kitchen.bat.
setlocal DisableDelayedExpansion
set SAMOVAR_BATCH_LINE=%*
node "%~dp0..\dist\kitchen.js"
exit /b %errorlevel%
