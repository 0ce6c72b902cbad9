@echo off
rem Installs Leywarden if need be, starts it and opens its page. With arguments, it runs that `leywarden` command.
setlocal
title Leywarden
set "launch=%~dp0..\scripts\launch.py"
set "program=%LOCALAPPDATA%\leywarden-program"
if exist "%launch%" goto unpacked
echo Unpack the download first: right-click the ZIP file and choose Extract All. Then double-click this file there.
goto failed

:unpacked
rem A Python from the Microsoft Store would hide its files from other programs, so Leywarden always has its own.
rem uv fetches it. Both stay in the program's folder, and change nothing else on this computer.
set "UV_UNMANAGED_INSTALL=%program%\uv"
set "UV_PYTHON_INSTALL_DIR=%program%\python"
if exist "%program%\uv\uv.exe" goto run
echo Fetching Python, which Leywarden needs ...
powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
if exist "%program%\uv\uv.exe" goto run
echo That failed. Check the internet connection, and try again.
goto failed

:run
"%program%\uv\uv.exe" run --no-project --no-cache --managed-python --python 3.13 python "%launch%" "%program%" %*
if %errorlevel% equ 0 exit /b 0

:failed
pause
exit /b 1
